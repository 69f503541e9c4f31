#include "hamsafe/hamsafe.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <ctime>
#include <map>
#include <mutex>
#include <stdexcept>
#include <tuple>

#include "model/model_file.h"
#include "model/thresholds.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe {
namespace {

tokenizer::Network NetworkOf(const Site::Network& network) {
  const auto address = tokenizer::ParseIpAddress(network.address);
  const int bits = address && tokenizer::IsIpv4(*address) ? 32 : 128;
  if (!address || network.prefix_bits < 1 || network.prefix_bits > bits) {
    throw std::invalid_argument(network.address + "/" + std::to_string(network.prefix_bits) +
                                " is not a network");
  }
  return {*address, network.prefix_bits + 128 - bits};
}

tokenizer::Options OptionsOf(const Site& site) {
  tokenizer::Options options;
  for (const Site::Network& network : site.trusted_networks) {
    options.trusted_networks.push_back(NetworkOf(network));
  }
  for (const std::string& host : site.trusted_hosts) {
    options.trusted_hosts.push_back(boost::to_lower_copy(host, std::locale::classic()));
  }
  options.subject_tag = site.subject_tag;
  return options;
}

void CheckTarget(const Target& target) {
  const bool tag_fits = target.tag > 0 && target.tag < 1;
  const bool reject_fits = !target.reject || (*target.reject > 0 && *target.reject < target.tag);
  if (!tag_fits || !reject_fits) {
    throw std::invalid_argument("targets are fractions with 0 < reject < tag < 1; 0.005 is 0.5%");
  }
}

Verdict VerdictOf(double score, const model::Thresholds& thresholds) {
  const model::Verdict verdict = model::Classify(score, thresholds);
  if (verdict == model::Verdict::kHam) return Verdict::kHam;
  return verdict == model::Verdict::kSpam ? Verdict::kSpam : Verdict::kReject;
}

Result ResultOf(const tokenizer::Message& message, const model::Model& model,
                const model::Thresholds& thresholds) {
  const bool certified = thresholds.tag.certified;
  if (message.gtube) {
    return {thresholds.reject ? Verdict::kReject : Verdict::kSpam, model::kGtubePoints, certified};
  }
  const double score = model.scorer->Score(message.features);
  return {VerdictOf(score, thresholds), model::Points(score, thresholds), certified};
}

}  // namespace

class Classifier::State {
 public:
  State(const std::string& model_path, const Site& site)
      : options_(OptionsOf(site)), model_(model::LoadModel(model_path)) {}

  Result Classify(std::string_view bytes, const Target& target) {
    const model::Thresholds thresholds = ThresholdsFor(target);
    tokenizer::Tokenizer tokenizer = TakeTokenizer();
    const Result result = ResultOf(tokenizer.Tokenize(bytes), model_, thresholds);
    const std::lock_guard lock(mutex_);
    idle_tokenizers_.push_back(std::move(tokenizer));
    return result;
  }

 private:
  tokenizer::Tokenizer TakeTokenizer() {
    const std::lock_guard lock(mutex_);
    if (idle_tokenizers_.empty()) return tokenizer::Tokenizer(options_);
    tokenizer::Tokenizer tokenizer = std::move(idle_tokenizers_.back());
    idle_tokenizers_.pop_back();
    return tokenizer;
  }

  // Thresholds cost more than a message does. They last a second, as a model goes stale in time.
  model::Thresholds ThresholdsFor(const Target& target) {
    const std::time_t now = std::time(nullptr);
    const std::lock_guard lock(mutex_);
    if (std::exchange(thresholds_time_, now) != now) thresholds_.clear();
    const auto [entry, is_new] =
        thresholds_.try_emplace({target.tag, target.reject.value_or(0), target.stale_after_days});
    if (is_new) {
      entry->second =
          model::ThresholdsFor(model_, {target.tag, target.reject, target.stale_after_days}, now);
    }
    return entry->second;
  }

  const tokenizer::Options options_;
  const model::Model model_;
  std::mutex mutex_;
  std::vector<tokenizer::Tokenizer> idle_tokenizers_;
  std::map<std::tuple<double, double, int>, model::Thresholds> thresholds_;
  std::time_t thresholds_time_ = 0;
};

Classifier::Classifier(const std::string& model_path, const Site& site)
    : state_(std::make_shared<State>(model_path, site)) {}

Result Classifier::Classify(std::string_view message, const Target& target) const {
  CheckTarget(target);
  return state_->Classify(message, target);
}

}  // namespace hamsafe
