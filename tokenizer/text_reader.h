// tokenizer/text_reader.h: the text of a message's parts to features, through charset conversion
// and HTML or line unfolding to the word splitter. It shares the limits on text among the parts.
#pragma once
#include <cstdint>
#include <string>

#include "tokenizer/html/html_reader.h"
#include "tokenizer/links.h"
#include "tokenizer/mime/charset.h"
#include "tokenizer/text/gtube.h"
#include "tokenizer/text/unfolder.h"
#include "tokenizer/text/word_splitter.h"

namespace hamsafe::tokenizer {

enum class TextFormat : std::uint8_t { kPlain, kFlowed, kCalendar, kHtml };

class TextReader {
 public:
  explicit TextReader(FeatureSet& features);

  void BeginMessage();
  void EndMessage();

  void BeginPart(TextFormat format, std::string_view charset);
  // Takes bytes whose transfer encoding is undone.
  void Feed(std::string_view chunk, bool last);
  // Between parts: UTF-8 that the reader sees, such as a subject or the name of a file.
  void AddLine(std::string_view text, const WordStyle& style);

 private:
  void FeedLabelled(std::string_view chunk, bool last);
  void BeginWords(const WordStyle& style, TextBudget left);
  void EndWords(TextBudget& left);

  FeatureSet& features_;
  CharsetDecoder charsets_;
  Unfolder unfolder_;
  Links links_;
  HtmlReader html_;
  GtubeFinder gtube_;
  WordSplitter words_;
  WordSplitter hidden_words_;

  TextFormat format_ = TextFormat::kPlain;
  bool awaiting_label_ = false;  // HTML without a MIME charset may name one in its first bytes.
  std::string first_bytes_;
  TextBudget left_for_parts_{};
  TextBudget left_for_lines_{};
};

// A message starts with what it is about, and padding comes later.
inline constexpr std::size_t kOpeningWords = 24;
inline constexpr WordStyle kSubjectWords{Kind::kSubject, "", "subject:", true, kOpeningWords};
inline constexpr WordStyle kBodyWords{Kind::kBody, "", "", true};

}  // namespace hamsafe::tokenizer
