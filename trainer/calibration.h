// trainer/calibration.h: which fits score which rows, and what a model keeps of those scores.
// docs/promise.md gives the reasons.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "model/model.h"
#include "trainer/trial.h"

namespace hamsafe::trainer {

// In each, the scored mail of a class is later than the fitted mail, and holds no copy of it
// unless nothing else is left. Each class needs at least eight rows.
std::vector<Trial> ForwardTrials(const Dataset& data);

// From the scores of the forward trials. `installed` is the scorer that the thresholds are for.
model::Calibration Calibrate(const Dataset& data, std::span<const std::optional<double>> held_out,
                             const model::Scorer& installed);

}  // namespace hamsafe::trainer
