// tokenizer/mime/transfer_decoder.h: undoes base64 and quoted-printable (RFC 2045) on a stream.
// Nothing is an error: like mail programs, it skips stray bytes in base64, starts afresh after
// padding, and keeps an equals sign that begins no escape.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizer/carry.h"

namespace hamsafe::tokenizer {

enum class Encoding : std::uint8_t { kNone, kBase64, kQuotedPrintable };

// From the value of a Content-Transfer-Encoding field.
Encoding EncodingNamed(std::string_view value);

class TransferDecoder {
 public:
  void Begin(Encoding encoding);
  // The result lives until the next call, and no longer than `chunk`.
  std::string_view Feed(std::string_view chunk, bool last);
  // Whether the base64 so far cannot be whole: an encoder fills the last digit with zero bits.
  [[nodiscard]] bool cut_short() const {
    return bit_count_ == 6 || (bits_ & ((1U << bit_count_) - 1)) != 0;
  }

 private:
  void DecodeBase64(std::string_view text);
  std::size_t DecodeQuotedPrintable(std::string_view text, bool last);

  Encoding encoding_ = Encoding::kNone;
  Carry carry_;
  std::uint32_t bits_ = 0;
  unsigned bit_count_ = 0;
  std::string decoded_;
};

}  // namespace hamsafe::tokenizer
