#include "model/thresholds.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>
#include <limits>
#include <numeric>

namespace hamsafe::model {
namespace {

constexpr double kRisk = 0.05;
constexpr std::int64_t kSecondsPerDay = 86'400;

// The most of `count` scores that may pass a threshold which certifies `rate`, given that none may.
std::size_t PassesAllowed(std::size_t count, double rate) {
  const boost::math::binomial passes(static_cast<double>(count), rate);
  std::size_t allowed = 0;
  for (std::size_t too_many = count; allowed + 1 < too_many;) {
    const std::size_t middle = std::midpoint(allowed, too_many);
    (boost::math::cdf(passes, static_cast<double>(middle)) <= kRisk ? allowed : too_many) = middle;
  }
  return allowed;
}

// Too few scores reach `rate`, so go on from the highest as if their tail were exponential.
// `lack` is the log of how many times more ham would certify the rate. It is zero where certifying
// starts, so a lower target never has a lower threshold.
double EstimateFromTail(const std::vector<double>& ham, double lack) {
  constexpr double kShareOfSpread = 0.7;
  const std::size_t tail = std::min(ham.size() - 1, std::max<std::size_t>(10, ham.size() / 10));
  double excess = 0;
  for (std::size_t i = 0; i < tail; ++i) excess += ham[i] - ham[tail];
  return ham.front() + kShareOfSpread * excess / static_cast<double>(tail) * lack;
}

// A small sample often has none of the hard ham, which scores between the other ham and the spam.
double RoomForHardHam(const Calibration& calibration, double lack) {
  constexpr double kPaceTowardsSpam = 0.2;
  const double usual_spam = calibration.spam[calibration.spam.size() / 2];
  return std::max(usual_spam - calibration.ham.front(), 0.0) *
         (1 - std::exp(-kPaceTowardsSpam * lack));
}

}  // namespace

std::size_t HamNeededToCertify(double rate) {
  return static_cast<std::size_t>(std::ceil(std::log(kRisk) / std::log1p(-rate)));
}

Threshold ThresholdFor(const Calibration& calibration, double rate) {
  const std::vector<double>& ham = calibration.ham;
  const std::size_t needed = HamNeededToCertify(rate);
  const bool certified = ham.size() >= needed;
  if (!certified && ham.size() < 2) return {rate, std::numeric_limits<float>::max(), false};
  const double lack =
      certified ? 0 : std::log(static_cast<double>(needed) / static_cast<double>(ham.size()));
  const double by_ham =
      certified ? ham[PassesAllowed(ham.size(), rate)] : EstimateFromTail(ham, lack);
  if (calibration.spam.empty()) return {rate, by_ham, certified};
  // Where all spam scores higher still, tagging ham up to the target would catch nothing more.
  const double into_gap = std::midpoint(by_ham, calibration.spam.back());
  return {rate, std::max(by_ham + RoomForHardHam(calibration, lack), into_gap), certified};
}

std::string_view StandingOf(const Threshold& threshold) {
  return threshold.certified ? "certified" : "estimated";
}

double ShareAbove(const std::vector<double>& scores, double threshold) {
  if (scores.empty()) return 0;
  const auto above = std::ranges::count_if(scores, [=](double score) { return score > threshold; });
  return static_cast<double>(above) / static_cast<double>(scores.size());
}

double ExpectedCatchRate(const Calibration& calibration, const Threshold& threshold) {
  return ShareAbove(calibration.spam, threshold.score);
}

Thresholds ThresholdsFor(const Model& model, const Targets& targets, std::int64_t now) {
  Thresholds thresholds;
  thresholds.tag = ThresholdFor(model.calibration, targets.tag);
  if (!targets.reject) return thresholds;
  thresholds.reject = ThresholdFor(model.calibration, *targets.reject);
  if (!thresholds.reject->certified) {
    thresholds.reject_withheld = "uncertified";
  } else if (model.provenance.trained_at < now - targets.stale_after_days * kSecondsPerDay) {
    thresholds.reject_withheld = "stale";
  }
  return thresholds;
}

std::string_view NameOf(Verdict verdict) {
  constexpr std::array<std::string_view, 3> kVerdictNames = {"ham", "spam", "reject"};
  return kVerdictNames[static_cast<std::size_t>(verdict)];
}

Verdict Classify(double score, const Thresholds& thresholds) {
  if (score <= thresholds.tag.score) return Verdict::kHam;
  const bool rejected =
      thresholds.reject && thresholds.reject_withheld.empty() && score > thresholds.reject->score;
  return rejected ? Verdict::kReject : Verdict::kSpam;
}

}  // namespace hamsafe::model
