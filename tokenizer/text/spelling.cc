#include "tokenizer/text/spelling.h"

#include "tokenizer/ascii.h"

namespace hamsafe::tokenizer {
namespace {

constexpr char PlainForm(char c) {
  return IsBlank(c) || c == '>' || c == '\0' ? ' ' : IsDigit(c) ? '9' : ToLower(c);
}

}  // namespace

void Spelling::Begin(std::size_t most) {
  bytes_.resize(most + 1);
  bytes_[0] = ' ';
  size_ = 1;
}

void Spelling::Append(std::string_view text) {
  char* next = &bytes_[size_];
  const char* const end = bytes_.data() + bytes_.size();
  bool after_blank = next[-1] == ' ';
  for (const char c : text) {
    if (next == end) break;
    const char plain = Tabulated<PlainForm>(c);
    *next = plain;
    const bool blank = plain == ' ';
    next += blank && after_blank ? 0 : 1;
    after_blank = blank;
  }
  size_ = next - bytes_.data();
}

void Spelling::AddTo(FeatureSet& features, Kind kind, std::string_view label) {
  Append(" ");
  features.triples().Add(kind, label, {bytes_.data(), size_});
}

}  // namespace hamsafe::tokenizer
