// trainer/trial.h: a fit to some rows that scores others.
#pragma once
#include <array>
#include <span>
#include <vector>

#include "trainer/dataset.h"

namespace hamsafe::trainer {

struct Trial {
  std::vector<Row> fitted;
  std::vector<Row> scored;
};

// Cross-validation: each row is scored once. Each class is dealt round the folds, so every fit
// has mail of all ages, and both classes if each has two rows.
inline std::vector<Trial> CrossTrials(const Dataset& data, std::span<const Row> rows,
                                      std::size_t folds) {
  std::vector<Trial> trials(folds);
  std::array<std::size_t, 2> dealt{};
  for (const Row row : rows) {
    const std::size_t own = dealt[data.samples[row].spam ? 1 : 0]++ % folds;
    for (std::size_t fold = 0; fold < folds; ++fold) {
      (fold == own ? trials[fold].scored : trials[fold].fitted).push_back(row);
    }
  }
  return trials;
}

}  // namespace hamsafe::trainer
