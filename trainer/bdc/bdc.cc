#include "trainer/bdc/bdc.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/stump_table.h"

namespace hamsafe::trainer {

Fit PrepareBdc(const Dataset& data, std::span<const Row> /*rows*/, const LearnerOptions& options) {
  return [&data, most = options.max_stumps.value_or(100'000)](std::span<const Row> rows) {
    std::vector<std::array<float, 2>> counts(data.features.size());
    std::array<float, 2> totals{};
    for (const Row row : rows) {
      const bool spam = data.samples[row].spam;
      totals[spam] += data.samples[row].weight;
      for (const Column column : data.Columns(row))
        counts[column][spam] += data.samples[row].weight;
    }
    std::vector<model::Stump> stumps;
    for (Column column = 0; column < counts.size(); ++column) {
      const auto [ham, spam] = counts[column];
      const float prior = 1 / (totals[0] + totals[1]);
      const float odds = std::log((spam / totals[1] + prior) / (ham / totals[0] + prior));
      if (ham + spam > 1) stumps.push_back({data.features[column], odds});
    }
    std::ranges::stable_sort(stumps, {}, [](const model::Stump& s) { return -std::abs(s.weight); });
    stumps.resize(std::min(stumps.size(), most));
    return std::make_shared<model::StumpTable>(std::move(stumps), 0);
  };
}

}  // namespace hamsafe::trainer
