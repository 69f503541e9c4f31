// tests/cli/desk.h: an administrator's folder, with settings and labelled mail in ham/ and spam/.
#pragma once
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "model/model_file.h"
#include "tests/support/files.h"
#include "tests/support/invented_mail.h"
#include "tests/support/program.h"

namespace hamsafe::testing {

inline ::testing::AssertionResult Holds(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}

class Desk : public TempDir {
 public:
  explicit Desk(int per_class = 100, std::string_view settings = "") {
    WriteInventedMaildir(*this / "ham", false, per_class);
    WriteInventedMaildir(*this / "spam", true, per_class);
    Configure("{ham: [ham], spam: [spam]}", settings);
  }

  void Configure(std::string_view training, std::string_view settings = "") const {
    WriteFile(*this / "hamsafe.yaml", "model: state/model\nfeedback: feedback\ntraining: " +
                                          std::string(training) + "\n" + std::string(settings));
  }
  Outcome Run(std::vector<std::string> arguments,  // NOLINT(*-nodiscard)
              std::string_view input = "") const {
    arguments.insert(arguments.end(), {"-c", *this / "hamsafe.yaml"});
    return RunHamsafe(std::move(arguments), input);
  }
  // Returns what it printed.
  std::string Train(std::vector<std::string> flags = {}) const {  // NOLINT(*-nodiscard)
    flags.insert(flags.begin(), "train");
    const Outcome outcome = Run(std::move(flags));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  [[nodiscard]] std::filesystem::path model() const { return *this / "state/model"; }
  // Equal for equal models, whenever they were trained.
  [[nodiscard]] std::size_t ModelHash() const {
    model::Model loaded = model::LoadModel(model());
    loaded.provenance.trained_at = 0;
    return std::hash<std::string>()(model::EncodeModel(loaded));
  }
};

}  // namespace hamsafe::testing
