// bench/mime/text_parts.h: the text parts of a message, with their transfer encodings undone, as
// hamsafe's part walker and as mimetic find them. Each is the list of its blank-separated words.
#pragma once
#include <string>
#include <vector>

namespace hamsafe::bench {

using TextParts = std::vector<std::vector<std::string>>;

// Parts without words are left out.
TextParts WalkerTextParts(const std::string& message);
TextParts MimeticTextParts(const std::string& message);

}  // namespace hamsafe::bench
