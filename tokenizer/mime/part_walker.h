// tokenizer/mime/part_walker.h: walks a stream of message bytes through its MIME parts and attached
// messages (RFC 2046), in one pass and without recursion. Any bytes are valid input.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizer/carry.h"
#include "tokenizer/feature_set.h"
#include "tokenizer/mime/boundaries.h"
#include "tokenizer/mime/field_reader.h"
#include "tokenizer/mime/transfer_decoder.h"

namespace hamsafe::tokenizer {

struct Part {
  std::string type;  // Such as "text/plain".
  std::string content_type;
  std::string disposition;
  Encoding encoding = Encoding::kNone;
};

class PartListener {
 public:
  virtual ~PartListener() = default;

  // `name` is in lower case. Only the fields of the message itself are `outermost`.
  virtual void OnField(std::string_view name, std::string_view value, bool outermost) = 0;
  // A multipart or an attached message, whose parts come next.
  virtual void OnContainer(const Part& part) = 0;
  // Any other part. Its bytes come next, still encoded, until a chunk that is `last`.
  virtual void OnLeaf(const Part& part) = 0;
  virtual void OnContent(std::string_view chunk, bool last) = 0;
};

bool IsAttachedMessage(std::string_view type);

class PartWalker {
 public:
  PartWalker(PartListener& listener, FeatureSet& features)
      : listener_(listener), features_(features) {}

  void Begin();
  void Feed(std::string_view chunk, bool last);

 private:
  enum class Zone : std::uint8_t { kHeader, kContent, kPreamble, kEpilogue };

  // Each takes something from the start of `text`, and returns how many bytes that was.
  std::size_t TakeHeaderLine(std::string_view text);
  std::size_t TakeRestOfHeaderLine(std::string_view text, std::size_t at);
  std::size_t TakeBody(std::string_view text, bool last);

  void BeginHeader(std::string_view default_type);
  void EndField();
  void EndHeader();
  void Deliver(std::string_view bytes, bool last);
  void Cross(std::string_view bytes_before, const Boundaries::Match& delimiter);
  void ReadPreambleAsText();

  PartListener& listener_;
  FeatureSet& features_;
  Carry carry_;
  Boundaries boundaries_;
  FieldReader field_;
  Zone zone_ = Zone::kHeader;
  bool at_line_start_ = true;
  bool at_message_start_ = true;
  bool outermost_ = true;
  bool encoding_seen_ = false;
  bool level_forgotten_ = false;
  std::size_t field_count_ = 0;
  Part part_;
  std::string preamble_;
};

}  // namespace hamsafe::tokenizer
