#include "tokenizer/html/elements.h"

#include <array>

namespace hamsafe::tokenizer {
namespace {

constexpr unsigned kBlock = Element::kBreaks;
constexpr unsigned kListed = Element::kBreaks | Element::kEndsItself;
constexpr unsigned kRule = Element::kBreaks | Element::kEmpty;
constexpr unsigned kMark = Element::kEmpty;
constexpr unsigned kUnseen = Element::kUnseen;

constexpr auto kElements = std::to_array<Element>({
    {"(other)", 0},
    {"a", 0},
    {"b", 0},
    {"i", 0},
    {"u", 0},
    {"s", 0},
    {"em", 0},
    {"strong", 0},
    {"font", 0},
    {"span", 0},
    {"small", 0},
    {"big", 0},
    {"sub", 0},
    {"sup", 0},
    {"code", 0},
    {"tt", 0},
    {"strike", 0},
    {"label", 0},
    {"html", kBlock},
    {"head", kBlock},
    {"body", kBlock},
    {"div", kBlock},
    {"center", kBlock},
    {"table", kBlock},
    {"tbody", kBlock},
    {"thead", kBlock},
    {"tfoot", kBlock},
    {"caption", kBlock},
    {"ul", kBlock},
    {"ol", kBlock},
    {"dl", kBlock},
    {"h1", kBlock},
    {"h2", kBlock},
    {"h3", kBlock},
    {"h4", kBlock},
    {"h5", kBlock},
    {"h6", kBlock},
    {"pre", kBlock},
    {"blockquote", kBlock},
    {"address", kBlock},
    {"form", kBlock},
    {"fieldset", kBlock},
    {"legend", kBlock},
    {"section", kBlock},
    {"article", kBlock},
    {"header", kBlock},
    {"footer", kBlock},
    {"nav", kBlock},
    {"aside", kBlock},
    {"main", kBlock},
    {"figure", kBlock},
    {"figcaption", kBlock},
    {"details", kBlock},
    {"summary", kBlock},
    {"button", kBlock},
    {"select", kBlock},
    {"textarea", kBlock},
    {"marquee", kBlock},
    {"iframe", kBlock},
    {"object", kBlock},
    {"p", kListed},
    {"li", kListed},
    {"dt", kListed},
    {"dd", kListed},
    {"tr", kListed},
    {"td", kListed},
    {"th", kListed},
    {"option", kListed},
    {"br", kRule},
    {"hr", kRule},
    {"input", kRule},
    {"frame", kRule},
    {"embed", kRule},
    {"img", kMark},
    {"wbr", kMark},
    {"meta", kMark},
    {"link", kMark},
    {"base", kMark},
    {"area", kMark},
    {"col", kMark},
    {"source", kMark},
    {"title", kUnseen},
    {"template", kUnseen},
    {"script", kUnseen},
    {"style", kUnseen},
});
static_assert(kElements.size() <= kMostElements);

struct ElementSlot {
  ShortName name = 0;
  std::size_t index = 0;
};

constexpr std::size_t kElementSlotCount = 509;

constexpr auto kElementSlots = [] {
  std::array<ElementSlot, kElementSlotCount> slots{};
  for (std::size_t index = 1; index < kElements.size(); ++index) {
    const ShortName name = Named(kElements[index].name);
    std::size_t at = name % kElementSlotCount;
    while (slots[at].index != 0) at = (at + 1) % kElementSlotCount;
    slots[at] = {name, index};
  }
  return slots;
}();

}  // namespace

std::size_t FindElement(ShortName name) {
  std::size_t at = name % kElementSlotCount;
  while (kElementSlots[at].index != 0 && kElementSlots[at].name != name)
    at = (at + 1) % kElementSlotCount;
  return kElementSlots[at].index;
}

const Element& ElementAt(std::size_t index) { return kElements[index]; }

}  // namespace hamsafe::tokenizer
