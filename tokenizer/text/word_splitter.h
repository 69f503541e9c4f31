// tokenizer/text/word_splitter.h: a stream of UTF-8 text to words, pairs and shapes, hashed as they
// pass. A word is a run of letters, digits and marks. Scripts that are written without spaces give
// overlapping pairs of characters instead.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizer/feature_set.h"
#include "tokenizer/text/folder.h"

namespace hamsafe::tokenizer {

struct WordStyle {
  Kind kind;
  std::string_view label;    // Goes before each word. It must outlive the text.
  std::string_view context;  // Goes before pairs and shapes.
  bool prose;                // Whether there are stems, openings, pairs and shapes.
};

// How much text is left to read.
struct TextBudget {
  std::size_t words;
  std::size_t features;
};

class WordSplitter {
 public:
  explicit WordSplitter(FeatureSet& features) : features_(features), folder_(features) {}

  // Text past the budget is skipped.
  void Begin(const WordStyle& style, TextBudget budget);
  void Feed(std::string_view chunk, bool last);
  void Split(std::string_view text, const WordStyle& style, TextBudget budget) {
    Begin(style, budget);
    Feed(text, true);
  }

  [[nodiscard]] TextBudget spent() const { return spent_; }
  [[nodiscard]] bool exhausted() const {
    return spent_.words >= budget_.words || spent_.features >= budget_.features;
  }

 private:
  struct Word {
    std::uint64_t hash = 0;
    std::uint64_t stem_hash = 0;  // The hash when it had at most kStemLength characters.
    std::size_t length = 0;       // In characters.
    unsigned classes = 0;         // Of all its characters together.
  };

  std::size_t TakeAscii(std::string_view text, std::size_t at);
  std::size_t TakeOther(std::string_view text, std::size_t at);
  void TakeUnspaced(std::string_view character);
  void TakeSymbol(std::string_view symbol);
  void Extend(std::string_view character, unsigned classes);
  void EndWord();
  void EndUnspaced();
  void AddWord(const Word& word);
  void AddInContext(const Word& word);
  void AddShapes(const Word& word);
  void AddPair(std::uint64_t hash, std::string_view text);

  FeatureSet& features_;
  Folder folder_;
  WordStyle style_{};
  std::uint64_t label_hash_ = 0;
  std::uint64_t context_hash_ = 0;
  TextBudget budget_{};
  TextBudget spent_{};

  Word word_;
  std::uint64_t previous_hash_ = 0;  // Zero before the first word.
  std::string unspaced_;             // The last character, while in a script without spaces.
  bool unspaced_alone_ = false;
  std::string word_text_;  // These two are kept only for FeatureSet's texts.
  std::string previous_text_;
};

}  // namespace hamsafe::tokenizer
