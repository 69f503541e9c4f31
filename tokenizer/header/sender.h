// tokenizer/header/sender.h: the address in a From field.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::tokenizer {

// In lower case. Empty unless the field holds exactly one address.
std::string SoleAddress(std::string_view value);

}  // namespace hamsafe::tokenizer
