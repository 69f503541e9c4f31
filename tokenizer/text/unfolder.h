// tokenizer/text/unfolder.h: rejoins the lines that a text format has broken, even inside words.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizer/carry.h"

namespace hamsafe::tokenizer {

enum class Folding : std::uint8_t {
  kCalendar,  // RFC 5545 and vCard: a line that starts with a blank goes on; "\n" is a line end.
  kFlowed,    // RFC 3676 with delsp=yes: a line that ends in a space goes on without it.
};

class Unfolder {
 public:
  void Begin(Folding folding);
  // The result lives until the next call.
  std::string_view Feed(std::string_view chunk, bool last);

 private:
  // Handles the start of `text`, and returns how many bytes that took.
  std::size_t Take(std::string_view text);

  Folding folding_ = Folding::kCalendar;
  Carry carry_;
  std::string joined_;
};

}  // namespace hamsafe::tokenizer
