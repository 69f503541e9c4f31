// trainer/suspects.h: how well held-out scores bear out the labels.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "trainer/dataset.h"

namespace hamsafe::trainer {

// Below this a label looks wrong. Hard mail of either class has a support of about 0.5.
inline constexpr double kLeastSupport = 0.3;

// By row, on any scorer's scale: 1 for the median score of the row's own class and 0 for the other
// class's. It is 1 for rows without a score, and for all if spam does not score above ham.
std::vector<double> LabelSupport(const Dataset& data,
                                 std::span<const std::optional<double>> held_out);

// The rows whose label looks wrong, the most doubtful first.
std::vector<Row> FindSuspects(const Dataset& data, std::span<const std::optional<double>> held_out);

}  // namespace hamsafe::trainer
