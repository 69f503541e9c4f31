// tokenizer/mime/charset.h: converts a stream to UTF-8 from the charset that its label names.
// Text with no label or an unknown one passes unchanged, to be read as UTF-8. Nothing is guessed.
#pragma once
#include <unicode/ucnv.h>

#include <string>
#include <string_view>

namespace hamsafe::tokenizer {

class CharsetDecoder {
 public:
  void Begin(std::string_view label);
  // The result lives until the next call, and no longer than `chunk`.
  std::string_view Feed(std::string_view chunk, bool last);

 private:
  void Open();

  std::string name_;  // ICU's; empty for UTF-8.
  bool ascii_is_itself_ = false;
  bool ready_ = false;
  // Opening a converter is slow, so the last one stays.
  std::string open_name_;
  icu::LocalUConverterPointer source_;
  icu::LocalUConverterPointer utf8_;
  std::string converted_;
};

}  // namespace hamsafe::tokenizer
