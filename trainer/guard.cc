#include "trainer/guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/thresholds.h"
#include "trainer/corpus/plausibility.h"
#include "trainer/missed.h"

namespace hamsafe::trainer {
namespace {

// Thresholds come from the few highest scores of ham, so two sound models can differ this much.
constexpr double kTolerableLoss = 0.15;

double TwoStandardErrors(double share, std::size_t count) {
  return 2 * std::sqrt(share * (1 - share) / static_cast<double>(std::max<std::size_t>(count, 1)));
}

// The installed model gets no credit for what it catches by overstepping the target.
double CaughtWithinTarget(const ClassScores& scores, const model::Threshold& tag) {
  return model::ShareAbove(scores.spam,
                           scores.ham.empty()
                               ? tag.score
                               : std::max(tag.score, HindsightThreshold(scores.ham, tag.rate)));
}

}  // namespace

std::optional<std::string> ObjectionToLabels(const Corpus& corpus, const model::Model& installed) {
  const std::size_t ham = corpus.ham_sketches.size();
  if (!corpus.census.distrusted.empty() &&
      std::min(ham, corpus.data.samples.size() - ham) < kFewestPerClass) {
    return "it contradicts nearly every label of a class; are the folders swapped?";
  }
  const Plausibility plausibility(installed.calibration);
  for (const bool spam : {true, false}) {
    std::size_t total = 0;
    std::size_t belied = 0;
    for (Row row = 0; row < corpus.data.samples.size(); ++row) {
      if (corpus.data.samples[row].spam != spam) continue;
      ++total;
      if (plausibility.Belies(spam, corpus.installed_scores[row])) ++belied;
    }
    if (!plausibility.TooMany(spam, belied, total)) continue;
    return fmt::format(
        "{} of the {} messages given as {} look like ordinary {} to it; are the "
        "folders swapped?",
        belied, total, spam ? "spam" : "ham", spam ? "ham" : "spam");
  }
  return std::nullopt;
}

Comparison CompareModels(const Corpus& corpus, const model::Model& installed,
                         const TrainResult& candidate, double tag_rate) {
  const Plausibility plausibility(installed.calibration);
  ClassScores all_by_installed;
  ClassScores by_installed;
  std::vector<double> spam_by_new;
  for (Row row = 0; row < corpus.data.samples.size(); ++row) {
    const Sample& sample = corpus.data.samples[row];
    const std::optional<double>& held_out = candidate.held_out[row];
    if (!held_out) continue;
    // Misfiled mail must not be held against the model that sees it for what it is.
    if (plausibility.Belies(sample.spam, corpus.installed_scores[row])) continue;
    all_by_installed.Add(sample.spam, corpus.installed_scores[row]);
    if (sample.time <= installed.provenance.newest_mail) continue;
    by_installed.Add(sample.spam, corpus.installed_scores[row]);
    if (sample.spam) spam_by_new.push_back(*held_out);
  }

  const model::Threshold old_tag = model::ThresholdFor(installed.calibration, tag_rate);
  const model::Threshold new_tag = model::ThresholdFor(candidate.model.calibration, tag_rate);
  const double promised = model::ExpectedCatchRate(installed.calibration, old_tag);
  Comparison result{false, candidate.model.calibration.spam.size(), promised,
                    model::ExpectedCatchRate(candidate.model.calibration, new_tag)};
  if (spam_by_new.size() >= kFewestPerClass) {
    result = {true, spam_by_new.size(), CaughtWithinTarget(by_installed, old_tag),
              model::ShareAbove(spam_by_new, new_tag.score)};
  } else if (!all_by_installed.spam.empty()) {
    // What it promised for other mail, such as a sample corpus, says nothing about this mail.
    const double here = CaughtWithinTarget(all_by_installed, old_tag);
    if (here < result.new_catches) result.installed_catches = here;
  }
  // Held-out scores come from fits on less mail than a whole model has, so the bar is no higher
  // than what the installed model showed when it was measured in that way.
  const double bar = std::min(result.installed_catches, promised);
  result.clearly_worse = bar - result.new_catches >
                         kTolerableLoss + TwoStandardErrors(result.new_catches, result.spam);
  return result;
}

}  // namespace hamsafe::trainer
