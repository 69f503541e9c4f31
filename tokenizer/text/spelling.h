// tokenizer/text/spelling.h: the start of a text as overlapping runs of three bytes. They show the
// language, the manner and the parts of words, and so still speak where every word is new.
#pragma once
#include <string>
#include <string_view>

#include "tokenizer/feature_set.h"

namespace hamsafe::tokenizer {

class Spelling {
 public:
  static constexpr std::size_t kLongestLine = 64;

  // Starts a new text, of which the first `most` bytes count.
  void Begin(std::size_t most);
  // ASCII is lowered and a run of blanks becomes one. Every digit becomes "9", so that no date is
  // learned, and ">" a blank, since replies and mbox files add it.
  void Append(std::string_view text);
  void AddTo(FeatureSet& features, Kind kind, std::string_view label = "");

  void Add(FeatureSet& features, Kind kind, std::string_view label, std::string_view text) {
    Begin(kLongestLine);
    Append(text);
    AddTo(features, kind, label);
  }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace hamsafe::tokenizer
