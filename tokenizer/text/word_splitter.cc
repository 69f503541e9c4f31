#include "tokenizer/text/word_splitter.h"

#include <unicode/uchar.h>

#include <array>
#include <bit>

#include "tokenizer/ascii.h"
#include "tokenizer/text/utf8.h"

namespace hamsafe::tokenizer {
namespace {

// No language has longer words; encoded data has.
constexpr std::size_t kLongestWord = 48;
constexpr std::size_t kStemLength = 5;
// Text starts with what it is about, and padding comes later.
constexpr std::size_t kOpeningWords = 24;

enum CharacterClass : unsigned {
  kLowerCase = 1,
  kUpperCase = 2,
  kNumeral = 4,
  kLookAlike = 8,  // Greek and Cyrillic, which senders swap into Latin words.
  kOtherLetter = 16,
  kInWord = 31,
  kSymbol = 32,
  kNotAscii = 64,
};

constexpr std::array<std::uint8_t, 256> kClassOfByte = [] {
  std::array<std::uint8_t, 256> classes{};
  for (std::size_t byte = 0; byte < classes.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (IsLower(c)) classes[byte] = kLowerCase;
    if (IsUpper(c)) classes[byte] = kUpperCase;
    if (IsDigit(c)) classes[byte] = kNumeral;
    if (!IsAscii(c)) classes[byte] = kNotAscii;
    if (std::string_view("!$%?").find(c) != std::string_view::npos) classes[byte] = kSymbol;
  }
  return classes;
}();

unsigned ClassOf(char byte) { return kClassOfByte[static_cast<unsigned char>(byte)]; }

bool IsUnspaced(char32_t c) {
  constexpr std::array<std::pair<char32_t, char32_t>, 8> kRanges = {{
      {0x0E00, 0x0EFF},    // Thai, Lao
      {0x1000, 0x109F},    // Myanmar
      {0x1100, 0x11FF},    // Hangul letters
      {0x1780, 0x17FF},    // Khmer
      {0x3000, 0x9FFF},    // Kana, Han
      {0xAC00, 0xD7FF},    // Hangul syllables
      {0xF900, 0xFAFF},    // Han
      {0x20000, 0x3FFFF},  // Han
  }};
  return c >= kRanges[0].first && std::ranges::any_of(kRanges, [c](const auto& range) {
           return c >= range.first && c <= range.second;
         });
}

// Setting bit 5 lowers an ASCII letter and leaves a digit as it is.
std::uint64_t HashStep(std::uint64_t hash, unsigned byte) {
  return (hash + byte) * 0x9E3779B97F4A7C15;
}

std::uint64_t HashBytes(std::uint64_t hash, std::string_view bytes) {
  for (const char byte : bytes) hash = HashStep(hash, static_cast<unsigned char>(byte));
  return hash;
}

std::uint64_t Scrambled(std::uint64_t hash) {
  hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93;
  return hash ^ (hash >> 32);
}

}  // namespace

void WordSplitter::Begin(const WordStyle& style, TextBudget budget) {
  folder_.Begin();
  style_ = style;
  label_hash_ = HashText(style.label);
  context_hash_ = HashText(style.context);
  budget_ = budget;
  spent_ = {};
  word_ = {};
  previous_hash_ = 0;
  unspaced_.clear();
  word_text_.clear();
}

void WordSplitter::Feed(std::string_view chunk, bool last) {
  if (exhausted()) return;
  const std::string_view text = folder_.Feed(chunk, last);
  for (std::size_t at = 0; at < text.size() && !exhausted();) {
    at = IsAscii(text[at]) ? TakeAscii(text, at) : TakeOther(text, at);
  }
  if (!last || exhausted()) return;
  EndUnspaced();
  EndWord();
}

// Most of the tokenizer's time goes here.
std::size_t WordSplitter::TakeAscii(std::string_view text, std::size_t at) {
  EndUnspaced();
  while (!exhausted()) {
    Word word = word_;
    const std::size_t start = at;
    for (; at < text.size() && (ClassOf(text[at]) & kInWord) != 0; ++at) {
      word.hash = HashStep(word.hash, text[at] | 0x20);
      word.classes |= ClassOf(text[at]);
      word.stem_hash = ++word.length <= kStemLength ? word.hash : word.stem_hash;
    }
    if (features_.keeps_texts() && word.length <= kLongestWord) [[unlikely]] {
      word_text_ += Lowered(text.substr(start, at - start));
    }
    if (at == text.size() || !IsAscii(text[at])) {
      word_ = word;
      break;
    }
    word_ = {};
    if (word.length > 0) AddWord(word);
    if (ClassOf(text[at]) == kSymbol) TakeSymbol(text.substr(at, 1));
    at = SkipWhile(text, at + 1, [](char c) { return ClassOf(c) == 0; });
  }
  return at;
}

std::size_t WordSplitter::TakeOther(std::string_view text, std::size_t at) {
  const std::size_t start = at;
  const char32_t code = NextCharacter(text, at);
  const std::string_view character = text.substr(start, at - start);
  const std::uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code));
  const bool in_word = (category & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
  if (in_word && IsUnspaced(code)) {
    EndWord();
    TakeUnspaced(character);
    return at;
  }
  EndUnspaced();
  if (in_word) {
    Extend(character, code >= 0x370 && code < 0x530 ? kLookAlike : kOtherLetter);
    return at;
  }
  EndWord();
  if ((category & (U_GC_SC_MASK | U_GC_SO_MASK)) != 0) TakeSymbol(character);
  return at;
}

void WordSplitter::Extend(std::string_view character, unsigned classes) {
  word_.hash = HashBytes(word_.hash, character);
  word_.classes |= classes;
  if (++word_.length <= kStemLength) word_.stem_hash = word_.hash;
  if (features_.keeps_texts() && word_.length <= kLongestWord) word_text_ += character;
}

void WordSplitter::TakeUnspaced(std::string_view character) {
  unspaced_alone_ = unspaced_.empty();
  if (!unspaced_alone_) {
    Extend(unspaced_, kOtherLetter);
    Extend(character, kOtherLetter);
    previous_hash_ = 0;  // These overlap, so pairs of them would add little.
    EndWord();
  }
  unspaced_ = character;
}

void WordSplitter::EndUnspaced() {
  if (unspaced_.empty()) return;
  if (unspaced_alone_) Extend(unspaced_, kOtherLetter);
  EndWord();
  unspaced_.clear();
}

void WordSplitter::EndWord() {
  if (word_.length > 0) AddWord(std::exchange(word_, {}));
}

void WordSplitter::TakeSymbol(std::string_view symbol) {
  if (!style_.prose) return;
  ++spent_.words;
  const std::uint64_t hash = HashBytes(0, symbol);
  spent_.features += features_.Add(MakeFeature(Kind::kShape, Scrambled(hash + context_hash_)),
                                   [&] { return std::string(style_.context).append(symbol); });
  AddPair(hash, symbol);
}

inline void WordSplitter::AddWord(const Word& word) {
  ++spent_.words;
  if (word.length <= kLongestWord) [[likely]] {
    spent_.features += features_.Add(MakeFeature(style_.kind, Scrambled(word.hash + label_hash_)),
                                     [&] { return std::string(style_.label) + word_text_; });
    if (style_.prose) AddInContext(word);
  }
  const bool plain = word.length <= kLongestWord &&
                     ((word.classes & (kLowerCase | kLookAlike)) == kLowerCase || word.length < 3);
  if (!plain && style_.prose) AddShapes(word);
  word_text_.clear();
}

inline void WordSplitter::AddInContext(const Word& word) {
  if (word.length >= kStemLength) {
    spent_.features += features_.Add(MakeFeature(Kind::kStem, Scrambled(word.stem_hash)), [&] {
      std::size_t end = 0;
      for (std::size_t i = 0; i < kStemLength; ++i) NextCharacter(word_text_, end);
      return word_text_.substr(0, end);
    });
  }
  if (spent_.words <= kOpeningWords) {
    spent_.features += features_.Add(MakeFeature(Kind::kOpening, Scrambled(word.hash)),
                                     [&] { return word_text_; });
  }
  AddPair(word.hash, word_text_);
}

void WordSplitter::AddShapes(const Word& word) {
  if (word.length > kLongestWord) {
    features_.Exceeds(kWordLengthLimit, word.length);
    features_.Add(Kind::kShape, style_.context, "overlong word");
  } else if (word.classes == kUpperCase) {
    spent_.features +=
        features_.Add(MakeFeature(Kind::kShape, Scrambled(word.hash + context_hash_)),
                      [&] { return std::string(style_.context) + "capitals:" + word_text_; });
  } else if ((word.classes & kLookAlike) != 0 && (word.classes & kLowerCase) != 0) {
    features_.Add(Kind::kShape, style_.context, "mixed scripts");
  }
}

inline void WordSplitter::AddPair(std::uint64_t hash, std::string_view text) {
  if (previous_hash_ != 0) {
    const std::uint64_t both = std::rotl(previous_hash_, 23) + hash + context_hash_;
    spent_.features += features_.Add(MakeFeature(Kind::kPair, Scrambled(both)), [&] {
      return std::string(style_.context).append(previous_text_).append(" ").append(text);
    });
  }
  previous_hash_ = hash;
  if (features_.keeps_texts()) [[unlikely]]
    previous_text_ = text;
}

}  // namespace hamsafe::tokenizer
