#include "trainer/calibration.h"

#include <algorithm>
#include <array>

#include "trainer/copies.h"

namespace hamsafe::trainer {
namespace {

// Each class's mail is cut into this many periods, and each is scored by a fit to those before it.
constexpr std::size_t kPeriods = 4;
// Spam scores only estimate the share that will be caught, so a sample of them will do.
constexpr std::size_t kSpamScoresKept = 2'000;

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

std::vector<Trial> ForwardTrials(const Dataset& data) {
  std::array<std::size_t, 2> totals{};
  for (const Sample& sample : data.samples) ++totals[sample.spam ? 1 : 0];
  std::vector<Trial> trials(kPeriods - 1);
  std::array<std::size_t, 2> seen{};
  for (Row row = 0; row < data.samples.size(); ++row) {
    const std::size_t label = data.samples[row].spam ? 1 : 0;
    const std::size_t period = seen[label]++ * kPeriods / totals[label];
    if (period > 0) trials[period - 1].scored.push_back(row);
    for (std::size_t later = period; later < trials.size(); ++later)
      trials[later].fitted.push_back(row);
  }
  const std::vector<Row> originals = FindOriginals(data);
  for (Trial& trial : trials) DropCopiesOfFitted(data, originals, trial);
  return trials;
}

model::Calibration Calibrate(const Dataset& data, std::span<const std::optional<double>> held_out,
                             const model::Scorer& installed) {
  model::Calibration calibration;
  std::vector<double> learned_ham;
  for (Row row = 0; row < held_out.size(); ++row) {
    if (!held_out[row]) continue;
    const bool spam = data.samples[row].spam;
    (spam ? calibration.spam : calibration.ham).push_back(*held_out[row]);
    if (!spam) learned_ham.push_back(installed.Score(data.FeaturesOf(row)));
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
