#include "tokenizer/tokenizer.h"

#include "tokenizer/part_reader.h"

namespace hamsafe::tokenizer {

class Tokenizer::Pipeline {
 public:
  explicit Pipeline(Options options)
      : options_(std::move(options)),
        features_(options_.keep_texts),
        text_(features_),
        header_(features_, text_, options_),
        parts_(features_, header_, text_) {}

  void Start(const Client& client) {
    block_.clear();
    features_.Clear();
    text_.BeginMessage();
    header_.BeginMessage(client);
    parts_.Begin();
  }

  // The stages always get the same blocks, whatever the caller's chunks, and never larger ones.
  void Feed(std::string_view chunk) { block_ += FeedWholeBlocks(chunk); }

  const Message& Finish(std::string_view last_chunk) {
    const std::string_view rest = FeedWholeBlocks(last_chunk);
    parts_.Feed(block_.empty() ? rest : block_.append(rest), true);
    header_.EndMessage();
    text_.EndMessage();
    return features_.Finish();
  }

 private:
  // Returns the end of `chunk`, which does not fill a block.
  std::string_view FeedWholeBlocks(std::string_view chunk) {
    while (block_.size() + chunk.size() >= kBlockSize) {
      const std::string_view piece = chunk.substr(0, kBlockSize - block_.size());
      parts_.Feed(block_.empty() ? piece : block_.append(piece), false);
      block_.clear();
      chunk.remove_prefix(piece.size());
    }
    return chunk;
  }

  Options options_;
  FeatureSet features_;
  TextReader text_;
  HeaderReader header_;
  PartReader parts_;
  std::string block_;
};

Tokenizer::Tokenizer(Options options) : pipeline_(std::make_unique<Pipeline>(std::move(options))) {
  Start();
}
Tokenizer::Tokenizer(Tokenizer&&) noexcept = default;
Tokenizer& Tokenizer::operator=(Tokenizer&&) noexcept = default;
Tokenizer::~Tokenizer() = default;

void Tokenizer::Start(const Client& client) { pipeline_->Start(client); }
void Tokenizer::Feed(std::string_view chunk) { pipeline_->Feed(chunk); }
const Message& Tokenizer::Finish() { return pipeline_->Finish(""); }

const Message& Tokenizer::Tokenize(std::string_view message) {
  Start();
  return pipeline_->Finish(message);
}

}  // namespace hamsafe::tokenizer
