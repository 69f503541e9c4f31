// tokenizer/html/html_reader.h: a stream of HTML to the text that a reader sees, the text that is
// hidden from the reader, and features of the links and the markup.
#pragma once
#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "tokenizer/feature_set.h"
#include "tokenizer/html/elements.h"
#include "tokenizer/html/look.h"
#include "tokenizer/html/markup_scanner.h"
#include "tokenizer/links.h"

namespace hamsafe::tokenizer {

class HtmlReader final : private MarkupListener {
 public:
  struct Text {
    std::string visible;
    std::string hidden;
  };

  HtmlReader(FeatureSet& features, Links& links)
      : features_(features), links_(links), scanner_(*this) {}

  void Begin();
  // The result lives until the next call.
  const Text& Feed(std::string_view chunk, bool last);

 private:
  struct OpenElement {
    std::uint32_t index = 0;
    Look look;
  };

  void OnText(std::string_view text) override;
  void OnAttribute(ShortName name, std::string_view value) override;
  void OnTag(ShortName name, bool closing) override;
  void Open(std::size_t index, ShortName name);
  void Close(std::size_t index);
  void Break();
  [[nodiscard]] const Look& look() const { return open_.back().look; }

  FeatureSet& features_;
  Links& links_;
  MarkupScanner scanner_;
  std::vector<OpenElement> open_;  // The first stands for the document.
  std::array<std::uint32_t, kMostElements> open_counts_{};
  std::bitset<kMostElements> seen_;
  bool has_style_sheet_ = false;
  // The attributes of the coming tag that bear on its look, which starts as its parent's.
  std::vector<std::pair<ShortName, std::string>> styling_;
  std::size_t styling_count_ = 0;
  bool has_class_ = false;
  Text text_;
};

}  // namespace hamsafe::tokenizer
