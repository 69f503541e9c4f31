#include "tokenizer/html/look.h"

#include <charconv>
#include <cstdlib>
#include <optional>

namespace hamsafe::tokenizer {
namespace {

std::optional<std::int32_t> ParseRgb(std::string_view text) {
  std::int32_t colour = 0;
  std::size_t at = 0;
  for (int channel = 0; channel < 3; ++channel) {
    at = SkipWhile(text, at, [](char c) { return !IsDigit(c); });
    std::uint8_t level = 0;
    if (std::from_chars(text.data() + at, text.data() + text.size(), level).ec != std::errc()) {
      return std::nullopt;
    }
    colour = colour << 8 | level;
    at = SkipWhile(text, at, IsDigit);
  }
  return colour;
}

std::optional<std::int32_t> ParseColour(std::string_view text) {
  text = Trimmed(text.substr(0, text.find('!')));
  if (EqualsAnyCase(text, "white")) return 0xFFFFFF;
  if (EqualsAnyCase(text, "black")) return 0x000000;
  if (StartsWithAnyCase(text, "rgb(")) return ParseRgb(text);
  if (text.starts_with('#')) text.remove_prefix(1);
  if (text.size() != 3 && text.size() != 6) return std::nullopt;
  std::int32_t colour = 0;
  for (std::size_t digit = 0; digit < 6; ++digit) {
    const int value = HexValue(text[text.size() == 3 ? digit / 2 : digit]);
    if (value < 0) return std::nullopt;
    colour = colour << 4 | value;
  }
  return colour;
}

std::optional<float> LeadingNumber(std::string_view text) {
  float number = 0;
  const auto parsed =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

bool IsUnreadableSize(std::string_view size) {
  const std::string_view unit =
      size.substr(SkipWhile(size, 0, [](char c) { return IsDigit(c) || c == '.'; }));
  const bool absolute = StartsWithAnyCase(unit, "px") || StartsWithAnyCase(unit, "pt");
  return LeadingNumber(size).value_or(16) <= (absolute ? 2 : 0.1);
}

}  // namespace

void Look::Apply(ShortName attribute, std::string_view value) {
  switch (attribute) {
    case Named("style"):
      return ApplyStyle(value);
    case Named("hidden"):
      return Remove();
    case Named("color"):
    case Named("text"):
      return ApplyProperty(Named("color"), value);
    case Named("bgcolor"):
    case Named("background"):
      return ApplyProperty(Named("background"), value);
    case Named("size"):
      tiny_ = false;
      return;
    default:
      return;
  }
}

void Look::ForgetStyle() {
  ink_ = paper_ = kUnknown;
  tiny_ = false;
}

void Look::ApplyStyle(std::string_view declarations) {
  bool flat = false;
  bool clipped = false;
  while (!declarations.empty()) {
    const std::string_view declaration = declarations.substr(0, declarations.find(';'));
    declarations.remove_prefix(std::min(declaration.size() + 1, declarations.size()));
    const std::size_t colon = declaration.find(':');
    if (colon == std::string_view::npos) continue;
    const ShortName property = Named(Trimmed(declaration.substr(0, colon)));
    const std::string_view value = Trimmed(declaration.substr(colon + 1));
    if (property == Named("height") || property == Named("max-height") ||
        property == Named("width") || property == Named("max-width")) {
      flat = flat || LeadingNumber(value) == 0.0F;
    } else if (property == Named("overflow")) {
      clipped = StartsWithAnyCase(value, "hidden");
    } else {
      ApplyProperty(property, value);
    }
  }
  if (flat && clipped) Remove();
}

void Look::ApplyProperty(ShortName property, std::string_view value) {
  constexpr float kOffScreen = -999;
  switch (property) {
    case Named("display"):
      if (StartsWithAnyCase(value, "none")) Remove();
      return;
    case Named("opacity"):
      if (LeadingNumber(value).value_or(1) < 0.05) Remove();
      return;
    case Named("left"):
    case Named("top"):
    case Named("text-indent"):
      if (LeadingNumber(value).value_or(0) <= kOffScreen) Remove();
      return;
    case Named("visibility"):
      concealed_ = StartsWithAnyCase(value, "hidden") || StartsWithAnyCase(value, "collapse");
      return;
    case Named("font-size"):
    case Named("font"):
      tiny_ = IsUnreadableSize(value);
      return;
    case Named("color"):
      ink_ =
          StartsWithAnyCase(value, "transparent") ? paper_ : ParseColour(value).value_or(kUnknown);
      return;
    case Named("background"):
    case Named("background-color"):
    case Named("background-image"):
      paper_ = ParseColour(value).value_or(kUnknown);
      return;
    default:
      return;
  }
}

bool Look::visible() const {
  if (removed_ || concealed_ || tiny_) return false;
  if (ink_ == kUnknown || paper_ == kUnknown) return true;
  constexpr int kFaintestContrast = 16;
  const auto contrast = [&](int shift) {
    return std::abs((ink_ >> shift & 0xFF) - (paper_ >> shift & 0xFF));
  };
  return std::max({contrast(0), contrast(8), contrast(16)}) >= kFaintestContrast;
}

}  // namespace hamsafe::tokenizer
