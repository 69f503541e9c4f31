#include "trainer/corpus/plausibility.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "model/thresholds.h"

namespace hamsafe::trainer {
namespace {

constexpr std::size_t kFewestBelied = 15;
constexpr double kMostBeliedShare = 1.0 / 3;

// `scores` are highest first.
double ScoreBelowShare(const std::vector<double>& scores, double share, double otherwise) {
  if (scores.empty()) return otherwise;
  return scores[static_cast<std::size_t>(share * static_cast<double>(scores.size()))];
}

}  // namespace

Plausibility::Plausibility(const model::Calibration& calibration)
    : typical_ham_(ScoreBelowShare(calibration.ham, 0.1, std::numeric_limits<double>::lowest())),
      typical_spam_(ScoreBelowShare(calibration.spam, 0.75, std::numeric_limits<double>::max())) {
  const auto belied_share = [this](bool spam, const std::vector<double>& scores) {
    const auto count =
        std::count_if(scores.begin(), scores.end(), [&](double s) { return Belies(spam, s); });
    return static_cast<double>(count) / std::max(static_cast<double>(scores.size()), 1.0);
  };
  usual_belied_ham_ = belied_share(false, calibration.ham);
  usual_belied_spam_ = belied_share(true, calibration.spam);
}

bool Plausibility::TooMany(bool spam, std::size_t belied, std::size_t total) const {
  const double most = (spam ? usual_belied_spam_ : usual_belied_ham_) + kMostBeliedShare;
  return belied >= kFewestBelied && static_cast<double>(belied) > most * static_cast<double>(total);
}

std::vector<Distrusted> DropImplausible(std::vector<Evidence>& evidence,
                                        const model::Calibration& calibration, double tag_rate) {
  struct Record {
    std::size_t total = 0;
    std::size_t belied = 0;
    std::size_t dropped = 0;
  };
  const Plausibility plausibility(calibration);
  const double threshold = model::ThresholdFor(calibration, tag_rate).score;
  std::map<std::pair<std::string, bool>, Record> records;
  for (const Evidence& one : evidence) {
    if (one.account.empty()) continue;
    Record& record = records[{one.account, one.spam}];
    ++record.total;
    if (plausibility.Belies(one.spam, one.digest.score)) ++record.belied;
  }
  std::erase_if(evidence, [&](const Evidence& one) {
    if (one.account.empty() || one.spam == (one.digest.score > threshold)) return false;
    Record& record = records[{one.account, one.spam}];
    if (!plausibility.TooMany(one.spam, record.belied, record.total)) return false;
    ++record.dropped;
    return true;
  });
  std::vector<Distrusted> distrusted;
  for (const auto& [key, record] : records) {
    if (record.dropped > 0) distrusted.push_back({key.first, key.second, record.dropped});
  }
  return distrusted;
}

}  // namespace hamsafe::trainer
