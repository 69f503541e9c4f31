#include "trainer/calibration.h"

#include <algorithm>
#include <array>

#include "trainer/copies.h"

namespace hamsafe::trainer {
namespace {

// A stretch of each class's mail in time order, from 0 to 1.
struct Period {
  double from;
  double to;

  [[nodiscard]] bool Holds(double position) const { return position >= from && position < to; }
};

struct TrialPeriods {
  Period fitted;
  Period scored;
};

constexpr auto kTrials = std::to_array<TrialPeriods>({
    {{0, 0.75}, {0.75, 1}},
    {{0, 0.5}, {0.5, 0.75}},
    {{0, 0.25}, {0.25, 0.5}},
    {{0.5, 1}, {0, 0.25}},  // Only to find wrong labels in the oldest mail.
});

// Spam scores only estimate the share that will be caught, so a sample of them will do.
constexpr std::size_t kSpamScoresKept = 2'000;

// Rows are oldest first, so this counts each class's rows.
std::vector<double> PositionsInClass(const Dataset& data) {
  std::array<double, 2> totals{};
  for (const Sample& sample : data.samples) ++totals[sample.spam ? 1 : 0];
  std::array<double, 2> seen{};
  std::vector<double> positions;
  positions.reserve(data.samples.size());
  for (const Sample& sample : data.samples) {
    const std::size_t label = sample.spam ? 1 : 0;
    positions.push_back(seen[label]++ / totals[label]);
  }
  return positions;
}

void DropCopiesOfFitted(const Dataset& data, std::span<const Row> originals, Trial& trial) {
  std::vector<bool> fitted(originals.size());
  for (const Row row : trial.fitted) fitted[originals[row]] = true;
  const auto is_new_ham = [&](Row row) {
    return !data.samples[row].spam && !fitted[originals[row]];
  };
  if (std::ranges::count_if(trial.scored, is_new_ham) < 2) return;
  std::erase_if(trial.scored, [&](Row row) { return fitted[originals[row]]; });
}

std::vector<double> Thinned(const std::vector<double>& sorted, std::size_t most) {
  if (sorted.size() <= most) return sorted;
  std::vector<double> kept(most);
  for (std::size_t i = 0; i < most; ++i) kept[i] = sorted[(2 * i + 1) * sorted.size() / (2 * most)];
  return kept;
}

}  // namespace

std::vector<Trial> PlanTrials(const Dataset& data) {
  const std::vector<Row> originals = FindOriginals(data);
  const std::vector<double> positions = PositionsInClass(data);
  std::vector<Trial> trials;
  for (const TrialPeriods& periods : kTrials) {
    Trial& trial = trials.emplace_back();
    trial.forward = periods.fitted.to <= periods.scored.from;
    for (Row row = 0; row < positions.size(); ++row) {
      if (periods.fitted.Holds(positions[row])) trial.fitted.push_back(row);
      if (periods.scored.Holds(positions[row])) trial.scored.push_back(row);
    }
    DropCopiesOfFitted(data, originals, trial);
  }
  return trials;
}

model::Calibration Calibrate(const Dataset& data, std::span<const Trial> trials,
                             std::span<const std::optional<double>> held_out,
                             const model::Scorer& installed) {
  model::Calibration calibration;
  std::vector<double> learned_ham;
  for (const Trial& trial : trials) {
    if (!trial.forward) continue;
    for (const Row row : trial.scored) {
      const bool spam = data.samples[row].spam;
      (spam ? calibration.spam : calibration.ham).push_back(held_out[row].value());
      if (!spam) learned_ham.push_back(installed.Score(data.FeaturesOf(row)));
    }
  }
  for (auto* scores : {&calibration.ham, &calibration.spam, &learned_ham}) {
    std::ranges::sort(*scores, std::greater());
  }
  // The trials' scorers may have another scale than the installed one. New ham will not score
  // lower than the ham that the installed one has learned, so neither may the calibration.
  for (std::size_t rank = 0; rank < learned_ham.size(); ++rank) {
    calibration.ham[rank] = std::max(calibration.ham[rank], learned_ham[rank]);
  }
  calibration.spam = Thinned(calibration.spam, kSpamScoresKept);
  return calibration;
}

}  // namespace hamsafe::trainer
