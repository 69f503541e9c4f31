// trainer/calibration.h: which fits score which rows, and what a model keeps of those scores.
// docs/promise.md gives the reasons.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "model/model.h"
#include "trainer/dataset.h"

namespace hamsafe::trainer {

struct Trial {
  std::vector<Row> fitted;  // Holds both classes.
  std::vector<Row> scored;  // Holds no copy of a fitted row, unless nothing else is left.
  bool forward = true;      // All scored mail of a class is later than the fitted mail.
};

// Each class needs at least eight rows.
std::vector<Trial> PlanTrials(const Dataset& data);

// From the scores of the forward trials. `installed` is the scorer that the thresholds are for.
model::Calibration Calibrate(const Dataset& data, std::span<const Trial> trials,
                             std::span<const std::optional<double>> held_out,
                             const model::Scorer& installed);

}  // namespace hamsafe::trainer
