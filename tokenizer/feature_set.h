// tokenizer/feature_set.h: collects the distinct features of one message. Whoever adds features
// bounds their number.
#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizer/limits.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::tokenizer {

std::uint64_t HashText(std::string_view text, std::uint64_t seed = 0);

class FeatureSet {
 public:
  explicit FeatureSet(bool keep_texts);

  void Clear();
  const Message& Finish();

  // Returns whether the feature is new. `describe` is called only when its text is wanted.
  template <typename Describe>
  bool Add(Feature feature, Describe describe) {
    Feature& slot = SlotOf(feature);
    const bool fresh = slot == 0;
    // Whether a word is new is too random to branch on.
    slot = feature;
    order_[count_] = feature;
    count_ += fresh ? 1 : 0;
    if (keep_texts_ && fresh) [[unlikely]]
      KeepText(describe());
    if (count_ == order_.size()) [[unlikely]]
      Grow();
    return fresh;
  }
  // Adds the feature whose text is `label` followed by `value`.
  bool Add(Kind kind, std::string_view label, std::string_view value = "");
  // Adds `count`, rounded down to a power of two.
  void AddMagnitude(Kind kind, std::string_view label, std::size_t count);

  // Returns whether `count` is past the limit, and notes it if so.
  bool Exceeds(const Limit& limit, std::size_t count) {
    if (count > limit.most) [[unlikely]]
      Note(limit);
    return count > limit.most;
  }
  void Note(const Limit& limit);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool keeps_texts() const { return keep_texts_; }
  // For the facts besides features.
  Message& message() { return message_; }

 private:
  Feature& SlotOf(Feature feature) {
    std::size_t at = (feature * scatter_) >> shift_;
    // The smaller of the two is zero if the slot is free or holds the feature: one branch, not two.
    while (std::min(slots_[at], slots_[at] ^ feature) != 0) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }
  void Resize(unsigned bits);
  void Grow();
  void KeepText(std::string_view text);

  bool keep_texts_;
  std::uint64_t scatter_;  // Random, so that a sender cannot aim all words at one slot.
  unsigned shift_ = 0;
  std::uint32_t count_ = 0;
  std::vector<Feature> slots_;
  std::vector<Feature> order_;
  Message message_;
};

}  // namespace hamsafe::tokenizer
