// tokenizer/links.h: where a message's links lead.
#pragma once
#include <string_view>

#include "tokenizer/carry.h"
#include "tokenizer/feature_set.h"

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
  // `rest` is what follows "://".
  void AddAuthority(std::string_view rest);

  FeatureSet& features_;
  Carry carry_;
  std::size_t hosts_ = 0;
};

}  // namespace hamsafe::tokenizer
