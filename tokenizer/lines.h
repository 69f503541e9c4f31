// tokenizer/lines.h: the lines and header fields of mail that is in memory. The results are views
// into the input, and lines may end in LF or CRLF.
#pragma once
#include <string_view>

#include "tokenizer/ascii.h"

namespace hamsafe::tokenizer {

// With its line end.
constexpr std::string_view FirstLine(std::string_view text) {
  return text.substr(0, FindOrEnd(text, '\n') + 1);
}

constexpr bool StartsWithEmptyLine(std::string_view text) {
  return text.starts_with('\n') || text.starts_with("\r\n");
}

constexpr bool StartsWithContinuation(std::string_view text) {
  return text.starts_with(' ') || text.starts_with('\t');
}

// Takes a line and the lines that continue it off the front of `rest`.
constexpr std::string_view TakeField(std::string_view& rest) {
  std::size_t size = 0;
  do {
    size += FirstLine(rest.substr(size)).size();
  } while (StartsWithContinuation(rest.substr(size)));
  const std::string_view field = rest.substr(0, size);
  rest.remove_prefix(size);
  return field;
}

}  // namespace hamsafe::tokenizer
