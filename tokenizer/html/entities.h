// tokenizer/html/entities.h: HTML character references, as browsers read them.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::tokenizer {

// DecodeEntity looks no further, so a reference cannot have more leading zeros than fit in here.
inline constexpr std::size_t kLongestEntity = 256;

// `text` starts with an ampersand. Appends what it stands for, and returns the bytes that it took.
std::size_t DecodeEntity(std::string_view text, std::string& out);
std::string DecodeEntities(std::string_view text);

}  // namespace hamsafe::tokenizer
