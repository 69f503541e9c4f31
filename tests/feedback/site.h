// tests/feedback/site.h: a test fixture with a settings file, for running the hamsafe program.
#pragma once
#include "tests/feedback/scratch_store.h"
#include "tests/servers/harness/client.h"
#include "tests/support/invented_mail.h"
#include "tests/support/program.h"

namespace hamsafe::testing {

class Site : public ScratchStore {
 protected:
  Site() { Configure(""); }

  void Configure(std::string_view more) {
    WriteFile(settings, fmt::format("model: model\nfeedback: feedback\nlisten: {}\nuser: root\n{}",
                                    socket, more));
  }

  Outcome Run(std::vector<std::string> arguments, std::string_view input = "") {
    arguments.insert(arguments.begin() + 1, {"-c", settings});
    return RunHamsafe(std::move(arguments), input);
  }

  void Train() {
    WriteInventedMaildir(dir / "ham", false, 150);
    WriteInventedMaildir(dir / "spam", true, 150);
    const Outcome trained = Run({"train", "--ham", dir / "ham", "--spam", dir / "spam"});
    ASSERT_EQ(trained.status, 0) << trained.err;
  }

  std::string VerdictOf(std::string_view message) {
    const std::string line = Run({"check"}, message).out;
    const std::size_t start = line.find('\t') + 1;
    return line.substr(start, line.find('\t', start) - start);
  }

  std::string settings = dir / "hamsafe.yaml";
  std::string socket = "unix:" + (dir / "milter.sock").string();
};

}  // namespace hamsafe::testing
