// bench/papers/page.h: writes results into a Markdown page. A table called NAME replaces what
// stands between the lines "<!-- NAME -->" and "<!-- end -->"; plots go in plots/ beside the page.
#pragma once
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hamsafe::bench {

using Table = std::vector<std::vector<std::string>>;  // The first row is the heading.

// A fraction as a percentage, without the sign.
std::string Percent(double share, int decimals = 1);

class Page {
 public:
  explicit Page(std::filesystem::path path) : path_(std::move(path)) {}

  // Also prints the table. Throws an Error if the page has no place for it.
  void PutTable(std::string_view name, const Table& table) const;
  void PutPlot(std::string_view name, std::string_view svg) const;

 private:
  std::filesystem::path path_;
};

}  // namespace hamsafe::bench
