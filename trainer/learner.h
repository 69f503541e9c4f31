// trainer/learner.h: the algorithms that `train --algorithm` offers.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "model/scorer.h"
#include "trainer/dataset.h"

namespace hamsafe::trainer {

// What the user may set. An empty field takes the algorithm's default, or is tuned.
struct LearnerOptions {
  std::optional<std::size_t> max_stumps;
};

// Fits a scorer to some rows, which hold both classes and are sorted oldest first. Calibration
// calls it on several subsets, perhaps from several threads at once. The same rows give the same
// scorer.
using Fit = std::function<std::shared_ptr<const model::Scorer>(std::span<const Row> rows)>;

struct Algorithm {
  std::string_view name;
  std::string_view summary;
  // Runs once per training, and may tune parameters on `rows`. The result borrows `data`.
  Fit (*prepare)(const Dataset& data, std::span<const Row> rows, const LearnerOptions& options);
};

// The default comes first.
std::span<const Algorithm> Algorithms();
// Throws an Error that lists the names.
const Algorithm& FindAlgorithm(std::string_view name);

}  // namespace hamsafe::trainer
