#include "trainer/bdc/bdc.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "model/stump_table.h"
#include "trainer/bdc/blend.h"
#include "trainer/bdc/joint.h"
#include "trainer/bdc/odds.h"
#include "trainer/bdc/weights.h"
#include "trainer/trial.h"

namespace hamsafe::trainer {
namespace {

constexpr std::size_t kFolds = 3;

struct TableSize {
  std::size_t stumps;
  std::size_t slots;
};

// The table gets what the calibration scores leave of a model file of 2 MB.
TableSize TableSizeFor(std::size_t rows, const LearnerOptions& options) {
  constexpr std::size_t kFileBytes = 1'970'000;
  constexpr std::size_t kMostCalibrationBytes = 400'000;
  const std::size_t bytes = kFileBytes - std::min(rows * sizeof(double), kMostCalibrationBytes);
  const std::size_t slots = bytes / model::StumpTable::kBytesPerSlot;
  // More than fit, to fill the buckets that chance leaves half empty.
  return {options.max_stumps.value_or(slots + slots / 4), slots};
}

model::StumpTable FitTable(const bdc::Examples& examples, TableSize size,
                           const model::Blend& blend) {
  const std::vector<bdc::Candidate> candidates = bdc::ChooseFeatures(examples, size.stumps);
  const std::vector<float> weights = bdc::FitJointWeights(examples, candidates);
  std::vector<model::Stump> stumps(candidates.size());
  for (std::size_t i = 0; i < stumps.size(); ++i) {
    stumps[i] = {examples.data.features[candidates[i].column], candidates[i].odds, weights[i]};
  }
  return {stumps, blend, size.slots};
}

// By row of the data set. Without enough mail for the folds, all votes are zero.
std::vector<model::Votes> VoteOutOfFold(const bdc::Examples& examples, TableSize size) {
  const Dataset& data = examples.data;
  std::vector<model::Votes> votes(data.samples.size());
  const auto spam =
      std::ranges::count_if(examples.rows, [&](Row row) { return data.samples[row].spam; });
  if (std::min(spam, std::ssize(examples.rows) - spam) < 2) return votes;
  tbb::parallel_for_each(CrossTrials(data, examples.rows, kFolds), [&](const Trial& trial) {
    const model::StumpTable table =
        FitTable({data, trial.fitted, examples.weights, examples.costs}, size, {});
    for (const Row row : trial.scored) votes[row] = table.Vote(data.FeaturesOf(row));
  });
  return votes;
}

}  // namespace

Fit PrepareBdcWithCosts(const Dataset& data, std::span<const Row> rows,
                        const LearnerOptions& options, const Costs& costs) {
  const TableSize size = TableSizeFor(rows.size(), options);
  std::vector<float> weights = bdc::WeighByAge(data);
  const bdc::Examples examples{data, rows, weights, costs};
  const std::vector<model::Votes> votes = VoteOutOfFold(examples, size);
  const model::Blend first_blend = bdc::FitBlend(examples, votes);
  std::vector<std::optional<double>> scores(data.samples.size());
  for (const Row row : rows) scores[row] = first_blend.Of(votes[row]);
  bdc::DiscountWrongLabels(data, scores, weights);
  // One blend for every fit keeps the calibration scores on the installed model's scale.
  const model::Blend blend = bdc::FitBlend(examples, votes);
  bdc::StressHardHam(data, scores, weights);
  return [&data, weights, costs, size, blend](std::span<const Row> subset) {
    return std::make_shared<model::StumpTable>(
        FitTable({data, subset, weights, costs}, size, blend));
  };
}

Fit PrepareBdc(const Dataset& data, std::span<const Row> rows, const LearnerOptions& options) {
  return PrepareBdcWithCosts(data, rows, options,
                             BdcCosts(options.alpha.value_or(4), options.gamma.value_or(1)));
}

}  // namespace hamsafe::trainer
