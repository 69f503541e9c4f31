// tests/feedback/scratch_store.h: a test fixture with an empty store.
#pragma once
#include <gtest/gtest.h>

#include "feedback/matcher.h"
#include "feedback/store.h"
#include "tests/feedback/letters.h"
#include "tests/support/files.h"

namespace hamsafe::testing {

inline constexpr feedback::Label kAsHam = feedback::Label::kHam;
inline constexpr feedback::Label kAsSpam = feedback::Label::kSpam;

class ScratchStore : public ::testing::Test {
 protected:
  ScratchStore() { options.folder = dir / "feedback"; }

  feedback::Learned Learn(std::string_view message, feedback::Label label,
                          std::string_view account = {}) {
    feedback::Editor editor(options);
    const feedback::Learned outcome = editor.Learn(message, label, account);
    editor.Commit();
    return outcome;
  }

  std::size_t Forget(std::string_view message, std::string_view account = {}) {
    feedback::Editor editor(options);
    const std::size_t count = editor.Forget(message, account);
    editor.Commit();
    return count;
  }

  std::optional<feedback::Label> Match(std::string_view message,
                                       const std::vector<std::string>& recipients = {}) {
    return feedback::Matcher(options, dir / "model").Match(tokenizer.Tokenize(message), recipients);
  }

  [[nodiscard]] std::vector<feedback::Report> Reports() const { return ListReports(options); }

  TempDir dir;
  feedback::Options options;
  tokenizer::Tokenizer tokenizer;
};

}  // namespace hamsafe::testing
