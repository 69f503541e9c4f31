#include "trainer/bdc/weights.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "trainer/suspects.h"

namespace hamsafe::trainer::bdc {

std::vector<float> WeighByAge(const Dataset& data) {
  std::vector<float> weights;
  weights.reserve(data.samples.size());
  for (const Sample& sample : data.samples) {
    // The newest mail counts e times as much as the oldest.
    weights.push_back(sample.weight * static_cast<float>(std::exp(sample.position - 0.5)));
  }
  return weights;
}

void DiscountWrongLabels(const Dataset& data, std::span<std::optional<double>> scores,
                         std::vector<float>& weights) {
  constexpr double kShareOfHardMail = 0.005;
  constexpr double kCountOfHardMail = 3;
  constexpr double kPlainlyWrong = 0.2;
  constexpr float kWeightOfWrongLabel =
      0.001F;  // Not zero, which could leave a fit without a class.
  const std::vector<double> support = LabelSupport(data, scores);
  std::array<double, 2> excess = {-kCountOfHardMail, -kCountOfHardMail};
  for (Row row = 0; row < support.size(); ++row) {
    if (!scores[row]) continue;
    excess[data.samples[row].spam ? 1 : 0] +=
        (support[row] < kLeastSupport ? 1 : 0) - kShareOfHardMail;
  }
  for (Row row = 0; row < support.size(); ++row) {
    if (excess[data.samples[row].spam ? 1 : 0] <= 0 || support[row] >= kPlainlyWrong) continue;
    weights[row] *= kWeightOfWrongLabel;
    scores[row].reset();
  }
}

void StressHardHam(const Dataset& data, std::span<const std::optional<double>> scores,
                   std::vector<float>& weights) {
  constexpr double kExtraForHardest = 3;
  constexpr double kShareStressed = 0.05;
  std::vector<Row> ham;
  for (Row row = 0; row < scores.size(); ++row) {
    if (scores[row] && !data.samples[row].spam) ham.push_back(row);
  }
  std::ranges::stable_sort(ham, std::greater(), [&](Row row) { return scores[row]; });
  for (std::size_t rank = 0; rank < ham.size(); ++rank) {
    const double share_above = static_cast<double>(rank) / static_cast<double>(ham.size());
    weights[ham[rank]] *=
        static_cast<float>(1 + kExtraForHardest * std::exp(-share_above / kShareStressed));
  }
}

}  // namespace hamsafe::trainer::bdc
