// Any bytes are a message. Its features are distinct, and the same wherever a block ends in it.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "tokenizer/limits.h"
#include "tokenizer/tokenizer.h"

namespace tokenizer = hamsafe::tokenizer;

namespace {

// The features of `message` after a field that is ignored, which ends a block `cut` bytes into it.
std::vector<tokenizer::Feature> FeaturesCutAt(std::string_view message, std::size_t cut,
                                              bool& limited) {
  static tokenizer::Tokenizer reader([] {
    tokenizer::Options options;
    options.keep_texts = true;
    return options;
  }());
  reader.Start();
  reader.Feed("A:" + std::string(tokenizer::kBlockSize - cut - 3, 'a') + '\n');
  reader.Feed(message);
  const tokenizer::Message& read = reader.Finish();
  if (read.texts.size() != read.features.size()) std::abort();
  ArrivalTime(read);
  limited = limited || !read.limits.empty();
  std::vector<tokenizer::Feature> features = read.features;
  std::ranges::sort(features);
  if (std::ranges::adjacent_find(features) != features.end()) std::abort();
  return features;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view message(reinterpret_cast<const char*>(data), size);
  const std::size_t cut =
      std::hash<std::string_view>()(message) % std::min(size + 1, tokenizer::kBlockSize / 2);
  bool limited = false;
  const bool same = FeaturesCutAt(message, 0, limited) == FeaturesCutAt(message, cut, limited);
  if (!same && !limited) std::abort();
  return 0;
}
