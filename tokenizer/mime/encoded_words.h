// tokenizer/mime/encoded_words.h: decodes the encoded words (RFC 2047) in a header's text.
// Neighbours of one charset are joined before conversion, as senders cut inside characters.
#pragma once
#include <string>
#include <string_view>

#include "tokenizer/mime/charset.h"

namespace hamsafe::tokenizer {

// Bytes outside encoded words are kept as they are.
std::string DecodeEncodedWords(std::string_view text, CharsetDecoder& charsets);

}  // namespace hamsafe::tokenizer
