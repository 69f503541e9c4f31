#include "tokenizer/text/utf8.h"

#include <unicode/utf8.h>

#include <array>

#include "tokenizer/ascii.h"

namespace hamsafe::tokenizer {

char32_t NextCharacter(std::string_view text, std::size_t& at) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data() + at);
  const auto size = static_cast<int>(std::min<std::size_t>(text.size() - at, U8_MAX_LENGTH));
  int used = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, used, size, character);
  at += character < 0 ? 1 : used;
  return character < 0 ? WithWindowsMeaning(bytes[0]) : character;
}

void AppendCharacter(std::string& text, char32_t character) {
  std::array<std::uint8_t, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  for (std::size_t i = 0; i < size; ++i) text += static_cast<char>(bytes[i]);
}

char32_t WithWindowsMeaning(char32_t character) {
  constexpr std::u32string_view kFrom0x80 = U"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";
  return character - 0x80 < kFrom0x80.size() ? kFrom0x80[character - 0x80] : character;
}

std::size_t CompleteSize(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  auto size = static_cast<int>(text.size());
  U8_TRUNCATE_IF_INCOMPLETE(bytes, 0, size);
  return size;
}

std::string ToValidUtf8(std::string_view text) {
  if (IsAllAscii(text)) return std::string(text);
  std::string valid;
  for (std::size_t at = 0; at < text.size();) AppendCharacter(valid, NextCharacter(text, at));
  return valid;
}

}  // namespace hamsafe::tokenizer
