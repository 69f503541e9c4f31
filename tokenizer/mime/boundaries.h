// tokenizer/mime/boundaries.h: the multiparts that are open. Matching a line takes the same time
// however many there are.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hamsafe::tokenizer {

class Boundaries {
 public:
  struct Match {
    std::size_t level;  // 0 is the outermost multipart.
    bool closes;
    bool digest;
  };

  void Open(std::string_view boundary, bool digest);
  // Keeps the outer `count`.
  void CloseTo(std::size_t count);
  // A delimiter is a whole line, give or take blanks at its end. It may belong to any open
  // multipart, as senders leave inner ones unclosed.
  [[nodiscard]] std::optional<Match> Find(std::string_view line) const;
  [[nodiscard]] std::size_t depth() const { return levels_.size(); }

 private:
  struct Level {
    std::uint64_t hash;
    bool digest;
    std::optional<std::size_t> hides;  // An outer level with the same boundary.
  };

  std::vector<Level> levels_;
  std::unordered_map<std::uint64_t, std::size_t> level_of_;
};

}  // namespace hamsafe::tokenizer
