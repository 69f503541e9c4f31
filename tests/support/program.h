// tests/support/program.h: runs programs to their end, without a shell.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace hamsafe::testing {

struct Outcome {
  int status = 0;  // The exit code, or 128 plus the signal.
  std::string out;
  std::string err;
};

// The hamsafe program of this build.
std::string HamsafePath();
Outcome RunProgram(std::vector<std::string> command, std::string_view input = "");
Outcome RunHamsafe(std::vector<std::string> arguments, std::string_view input = "");

}  // namespace hamsafe::testing
