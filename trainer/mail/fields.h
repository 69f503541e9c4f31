// trainer/mail/fields.h: just enough of RFC 5322 to find a header field in stored mail. The
// results are views into the input, and lines may end in LF or CRLF.
#pragma once
#include <optional>
#include <string_view>

#include "tokenizer/ascii.h"

namespace hamsafe::trainer {

using tokenizer::Trimmed;

// The first line of `text`, with its line end.
inline std::string_view FirstLine(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}
inline bool IsEmptyLine(std::string_view line) { return line == "\n" || line == "\r\n"; }
std::string_view WithoutLineEnd(std::string_view text);
bool StartsWithAnyCase(std::string_view text, std::string_view prefix);
// Whether `text` starts with a field's name and colon.
bool StartsWithField(std::string_view text);

// A message or one of its parts.
struct Entity {
  explicit Entity(std::string_view bytes);

  struct Field {
    std::string_view lines;  // The whole field, with its last line end.
    std::string_view value;  // Trimmed, and still folded.
  };
  // The first field of that name.
  [[nodiscard]] std::optional<Field> Find(std::string_view name) const;
  // Empty if there is no such field.
  [[nodiscard]] std::string_view ValueOf(std::string_view name) const;

  std::string_view header;
  std::string_view body;
};

// The parameter `name` in a value such as `multipart/mixed; boundary="x"`, without its quotes.
std::string_view ParameterOf(std::string_view value, std::string_view name);

}  // namespace hamsafe::trainer
