// trainer/bdc/weights.h: how much each message counts. Weights and scores are by row, and the
// scores are out of fold.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "trainer/dataset.h"

namespace hamsafe::trainer::bdc {

// Each sample's own weight, and more for later mail.
std::vector<float> WeighByAge(const Dataset& data);

// A few messages that look like the other class are hard mail, which is precious. Many are mail in
// the wrong folder, and every feature of theirs would vouch for the wrong side. They lose their
// weight and their score.
void DiscountWrongLabels(const Dataset& data, std::span<std::optional<double>> scores,
                         std::vector<float>& weights);

// The highest-scoring ham sets the threshold, so its like should be best known.
void StressHardHam(const Dataset& data, std::span<const std::optional<double>> scores,
                   std::vector<float>& weights);

}  // namespace hamsafe::trainer::bdc
