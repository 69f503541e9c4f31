// tokenizer/html/look.h: whether an element's text can be seen, judged from attributes and inline
// styles. In doubt it can: hiding visible words from the model is the worse mistake.
#pragma once
#include <cstdint>
#include <string_view>

#include "tokenizer/html/short_name.h"

namespace hamsafe::tokenizer {

// What an element inherits from its parent, changed by its own attributes.
class Look {
 public:
  void Apply(ShortName attribute, std::string_view value);
  void Remove() { removed_ = true; }
  // A style sheet may give the page or a class any colour, background or size.
  void ForgetStyle();
  // A link has its own colour.
  void ForgetInk() { ink_ = kUnknown; }

  [[nodiscard]] bool visible() const;
  // Whether it takes no room either.
  [[nodiscard]] bool removed() const { return removed_; }

 private:
  static constexpr std::int32_t kUnknown = -1;

  void ApplyStyle(std::string_view declarations);
  void ApplyProperty(ShortName property, std::string_view value);

  std::int32_t ink_ = 0x000000;
  std::int32_t paper_ = 0xFFFFFF;
  bool removed_ = false;  // Nothing inside can undo this, unlike the next two.
  bool concealed_ = false;
  bool tiny_ = false;
};

}  // namespace hamsafe::tokenizer
