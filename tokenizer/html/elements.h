// tokenizer/html/elements.h: what the tokenizer knows about each HTML element.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizer/html/short_name.h"

namespace hamsafe::tokenizer {

struct Element {
  enum Trait : std::uint8_t {
    kBreaks = 1,      // It separates words.
    kEmpty = 2,       // It has no content and no end tag.
    kEndsItself = 4,  // The next of its kind closes it.
    kUnseen = 8,      // Its content is not shown.
  };

  std::string_view name;
  unsigned traits;
};

inline constexpr std::size_t kMostElements = 96;

// An index below kMostElements. All unknown elements share index 0, and are inline.
std::size_t FindElement(ShortName name);
const Element& ElementAt(std::size_t index);

}  // namespace hamsafe::tokenizer
