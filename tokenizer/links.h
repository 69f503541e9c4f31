// tokenizer/links.h: where a message's links lead.
#pragma once
#include <string_view>

#include "tokenizer/carry.h"
#include "tokenizer/feature_set.h"
#include "tokenizer/text/spelling.h"

namespace hamsafe::tokenizer {

class Links {
 public:
  explicit Links(FeatureSet& features) : features_(features) {}

  void BeginMessage();
  // Takes the target of an HTML link or image.
  void AddTarget(std::string_view url);
  // Finds the URLs in a stream of text.
  void FeedText(std::string_view chunk, bool last);

 private:
  // `rest` is what follows "://". `count` is of the links that came the same way.
  void AddLink(std::string_view rest, std::size_t& count);
  void AddAuthority(std::string_view rest);

  FeatureSet& features_;
  Carry carry_;
  Spelling spelling_;
  std::size_t hosts_ = 0;
  // Apart, because how the two sorts interleave depends on where the blocks end.
  std::size_t targets_ = 0;
  std::size_t links_in_text_ = 0;
};

}  // namespace hamsafe::tokenizer
