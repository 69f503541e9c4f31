// tokenizer/part_reader.h: decides what each MIME part is to the reader: text, an attached message,
// or a file of which only the type and the name count.
#pragma once
#include <cstdint>
#include <memory>

#include "tokenizer/header/header_reader.h"
#include "tokenizer/mime/part_walker.h"
#include "tokenizer/text_reader.h"

namespace hamsafe::tokenizer {

class PartReader final : private PartListener {
 public:
  PartReader(FeatureSet& features, HeaderReader& header, TextReader& text)
      : features_(features), header_(header), text_(text), walker_(*this, features) {}

  void Begin();
  void Feed(std::string_view chunk, bool last) { walker_.Feed(chunk, last); }

 private:
  enum class Content : std::uint8_t { kSkipped, kText, kMessage };

  void OnField(std::string_view name, std::string_view value, bool outermost) override;
  void OnContainer(const Part& part) override;
  void OnLeaf(const Part& part) override;
  void OnContent(std::string_view chunk, bool last) override;
  // Adds the features of the part's file name, and returns its extension.
  std::string AddFileName(const Part& part);
  bool BeginEncodedMessage();

  FeatureSet& features_;
  HeaderReader& header_;
  TextReader& text_;
  PartWalker walker_;
  TransferDecoder transfer_;
  CharsetDecoder charsets_;
  Content content_ = Content::kSkipped;
  std::size_t part_count_ = 0;
  // An attached message in base64 or quoted-printable needs a walk of its own, after decoding.
  std::unique_ptr<PartReader> inner_;
  std::size_t encoded_depth_ = 0;
};

}  // namespace hamsafe::tokenizer
