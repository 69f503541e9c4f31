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

// The mean excess of the highest scores, which is the scale of an exponential tail.
double SpreadOfTail(const std::vector<double>& ham) {
  const std::size_t tail = std::min(ham.size() - 1, std::max<std::size_t>(10, ham.size() / 10));
  double excess = 0;
  for (std::size_t i = 0; i < tail; ++i) excess += ham[i] - ham[tail];
  return excess / static_cast<double>(tail);
}

// Where all spam scores higher still, tagging ham up to the target would catch nothing more.
double RaisedIntoGap(double score, const std::vector<double>& spam) {
  return spam.empty() ? score : std::max(score, std::midpoint(score, spam.back()));
}

// Too few scores reach `rate`, so go on from the highest as if their tail were exponential.
double Estimate(const Calibration& calibration, double rate) {
  constexpr double kPaceTowardsSpam = 0.2;
  const std::vector<double>& ham = calibration.ham;
  const std::vector<double>& spam = calibration.spam;
  if (ham.size() < 2) return std::numeric_limits<float>::max();
  const auto count = static_cast<double>(ham.size());
  // Zero where certifying starts, so a lower target never has a lower threshold.
  const double lack = std::log(static_cast<double>(HamNeededToCertify(rate)) / count);
  // A small sample often has none of the hard ham, which scores between the other ham and the spam.
  // Where the spam shows no such room, the tail alone must allow for it.
  const double room = spam.empty() ? 0 : std::max(spam[spam.size() / 2] - ham.front(), 0.0);
  const double share_of_spread = room > 0 ? 0.7 : 1.3 + 2 / count;
  const double by_tail = ham.front() + share_of_spread * SpreadOfTail(ham) * lack;
  return std::max(by_tail + room * (1 - std::exp(-kPaceTowardsSpam * lack)),
                  RaisedIntoGap(by_tail, spam));
}

}  // namespace

std::size_t HamNeededToCertify(double rate) {
  return static_cast<std::size_t>(std::ceil(std::log(kRisk) / std::log1p(-rate)));
}

Threshold ThresholdFor(const Calibration& calibration, double rate) {
  const std::vector<double>& ham = calibration.ham;
  if (ham.size() < HamNeededToCertify(rate)) return {rate, Estimate(calibration, rate), false};
  return {rate, RaisedIntoGap(ham[PassesAllowed(ham.size(), rate)], calibration.spam), true};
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
