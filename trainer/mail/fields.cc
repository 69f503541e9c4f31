#include "trainer/mail/fields.h"

#include <strings.h>

#include <algorithm>

namespace hamsafe::trainer {

std::string_view WithoutLineEnd(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  return text;
}

bool StartsWithAnyCase(std::string_view text, std::string_view prefix) {
  return text.size() >= prefix.size() &&
         strncasecmp(text.data(), prefix.data(), prefix.size()) == 0;
}

bool StartsWithField(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] > ' ' && text[at] <= '~' && text[at] != ':') ++at;
  const std::size_t colon = text.find_first_not_of(" \t", at);
  return at > 0 && colon != std::string_view::npos && text[colon] == ':';
}

Entity::Entity(std::string_view bytes) : body(bytes) {
  while (!body.empty()) {
    const std::string_view line = FirstLine(body);
    body.remove_prefix(line.size());
    if (IsEmptyLine(line)) break;
    header = bytes.substr(0, header.size() + line.size());
  }
}

std::optional<Entity::Field> Entity::Find(std::string_view name) const {
  for (std::string_view rest = header; !rest.empty(); rest.remove_prefix(FirstLine(rest).size())) {
    if (rest.size() <= name.size() || rest[name.size()] != ':') continue;
    if (!StartsWithAnyCase(rest, name)) continue;
    std::size_t size = 0;
    do {
      size += FirstLine(rest.substr(size)).size();
    } while (size < rest.size() && (rest[size] == ' ' || rest[size] == '\t'));
    const std::string_view lines = rest.substr(0, size);
    return Field{lines, Trimmed(lines.substr(name.size() + 1))};
  }
  return std::nullopt;
}

std::string_view Entity::ValueOf(std::string_view name) const {
  return Find(name).value_or(Field{}).value;
}

std::string_view ParameterOf(std::string_view value, std::string_view name) {
  for (std::size_t at = value.find(';'); at != std::string_view::npos; at = value.find(';')) {
    value = Trimmed(value.substr(at + 1));
    if (!StartsWithAnyCase(value, name) || !value.substr(name.size()).starts_with('=')) continue;
    value.remove_prefix(name.size() + 1);
    if (value.starts_with('"')) return value.substr(1, value.find('"', 1) - 1);
    return Trimmed(value.substr(0, value.find(';')));
  }
  return {};
}

}  // namespace hamsafe::trainer
