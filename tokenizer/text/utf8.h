// tokenizer/text/utf8.h: UTF-8 as mail holds it. A byte that is no part of a valid sequence stands
// for its windows-1252 character, so any bytes are text.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::tokenizer {

// Reads the character at `at`, which must be inside `text`, and moves past it.
char32_t NextCharacter(std::string_view text, std::size_t& at);
void AppendCharacter(std::string& text, char32_t character);
// Text and HTML that name the controls U+0080 to U+009F mean the characters of windows-1252.
char32_t WithWindowsMeaning(char32_t character);
// The size of `text` without a last sequence that further bytes could still complete.
std::size_t CompleteSize(std::string_view text);
std::string ToValidUtf8(std::string_view text);

}  // namespace hamsafe::tokenizer
