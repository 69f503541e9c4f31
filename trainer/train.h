// trainer/train.h: fits a model to a data set and calibrates it forward in time. No I/O.
#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "model/model.h"
#include "trainer/dataset.h"
#include "trainer/learner.h"

namespace hamsafe::trainer {

inline constexpr std::size_t kFewestPerClass = 20;

struct TrainResult {
  model::Model model;  // The caller sets provenance.trained_at.
  // By row: its score from a fit to earlier mail. The oldest mail and later copies have none.
  std::vector<std::optional<double>> held_out;
  // Rows whose label looks wrong, the most doubtful first.
  std::vector<Row> suspects;
};

// Told how many of the fits are done; never from two threads at once.
using TrainProgress = std::function<void(std::size_t done, std::size_t total)>;

// Throws an Error if a class has fewer than kFewestPerClass messages.
TrainResult Train(const Dataset& data, const Algorithm& algorithm, const LearnerOptions& options,
                  const TrainProgress& progress = {});

}  // namespace hamsafe::trainer
