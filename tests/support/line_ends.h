// tests/support/line_ends.h: mail as it travels over SMTP.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::testing {

inline std::string WithCrlf(std::string_view text) {
  std::string converted;
  for (const char c : text) {
    if (c == '\n' && !converted.ends_with('\r')) converted += '\r';
    converted += c;
  }
  return converted;
}

}  // namespace hamsafe::testing
