#include "trainer/boosting/stage_search.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "trainer/missed.h"

namespace hamsafe::trainer::boosting {
namespace {

// Sums of the same leaves in another order differ in their last bits, and must all pass.
constexpr double kRoundingAllowance = 1e-9;

}  // namespace

StageSearch::StageSearch(std::vector<bool> positive, double detection_rate)
    : positive_(std::move(positive)), detection_rate_(detection_rate), sums_(positive_.size()) {}

void StageSearch::Add(std::vector<double> outputs) {
  std::transform(sums_.begin(), sums_.end(), outputs.begin(), sums_.begin(), std::plus<>());
  outputs_.push_back(std::move(outputs));
  if (records_.size() == outputs_.size()) records_.push_back(1);
  double& record = records_[outputs_.size()];
  record = std::min(record, standing().false_positives);
}

std::optional<std::size_t> StageSearch::Backtrack() {
  if (outputs_.size() < 2) return std::nullopt;
  double& record = records_[outputs_.size() - 1];
  std::optional<std::size_t> worst;
  for (std::size_t tree = 0; tree < outputs_.size(); ++tree) {
    const double false_positives = StandingWithout(tree).false_positives;
    if (false_positives < record) {
      record = false_positives;
      worst = tree;
    }
  }
  if (worst) {
    const auto dropped = outputs_.begin() + static_cast<std::ptrdiff_t>(*worst);
    std::transform(sums_.begin(), sums_.end(), dropped->begin(), sums_.begin(), std::minus<>());
    outputs_.erase(dropped);
  }
  return worst;
}

StageSearch::Standing StageSearch::StandingWithout(std::size_t left_out) const {
  // Losing at most 1% of the positives is, with the scores negated, a false-positive rate of 1%.
  ClassScores mirrored;
  for (std::size_t at = 0; at < sums_.size(); ++at) {
    const double omitted = left_out < outputs_.size() ? outputs_[left_out][at] : 0;
    mirrored.Add(!positive_[at], omitted - sums_[at]);
  }
  const double bar =
      std::max(0.0, HindsightThreshold(mirrored.ham, 1 - detection_rate_)) + kRoundingAllowance;
  const auto passed = std::count_if(mirrored.spam.begin(), mirrored.spam.end(),
                                    [bar](double score) { return score <= bar; });
  return {-bar, static_cast<double>(passed) / static_cast<double>(mirrored.spam.size())};
}

}  // namespace hamsafe::trainer::boosting
