// tokenizer/text/gtube.h: finds GTUBE, the string that asks any spam filter for a spam verdict.
#pragma once
#include <string_view>

namespace hamsafe::tokenizer {

inline constexpr std::string_view kGtube =
    "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X";

class GtubeFinder {
 public:
  // Returns whether the string has ended in this chunk or an earlier one.
  bool Feed(std::string_view chunk) {
    for (std::size_t at = 0; at < chunk.size() && matched_ < kGtube.size();) {
      if (matched_ == 0) at = chunk.find(kGtube[0], at);
      if (at == std::string_view::npos) break;
      // Its first letter comes again only at its end, so a mismatch never needs to look back.
      matched_ = chunk[at] == kGtube[matched_] ? matched_ + 1 : 0;
      if (matched_ > 0) ++at;
    }
    return matched_ == kGtube.size();
  }

 private:
  std::size_t matched_ = 0;
};

}  // namespace hamsafe::tokenizer
