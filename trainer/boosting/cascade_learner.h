// trainer/boosting/cascade_learner.h: AsyCascade and FloatCascade. Each stage is AsyBoost on all
// positives and a fresh sample of the negatives that the earlier stages let through. It grows
// until, on validation rows, it keeps nearly all positives and at most half of those negatives.
// docs/papers.md says how the paper's pseudocode is read.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "model/cascade.h"
#include "trainer/dataset.h"

namespace hamsafe::trainer::boosting {

struct CascadePlan {
  model::Cascade::Sought sought = model::Cascade::Sought::kSpam;  // The positive class.
  bool backtrack = true;  // FloatCascade; without it, AsyCascade.
  int depth = 3;
  bool all_features = false;
  std::size_t max_stumps = SIZE_MAX;

  // The paper's settings.
  double detection_rate = 0.99;  // Of each stage.
  double stage_false_positives = 0.5;
  double target_false_positives = 1e-6;  // Of the whole cascade.
  // Settings that the paper names and gives no value for.
  std::size_t most_trees_per_stage = 50;
  std::size_t most_negatives = 2000;  // Or as many as there are positives.
};

// Both sets of rows hold both classes. A stage's level is minus the log of the share of validation
// negatives that pass it, so scores mean much the same from one fit to the next.
std::shared_ptr<const model::Cascade> FitCascade(const Dataset& data, std::span<const Row> training,
                                                 std::span<const Row> validation,
                                                 const CascadePlan& plan);
// Validates on every fourth row of each class, and trains on the others.
std::shared_ptr<const model::Cascade> FitCascade(const Dataset& data, std::span<const Row> rows,
                                                 const CascadePlan& plan);

}  // namespace hamsafe::trainer::boosting
