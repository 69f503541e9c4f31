#include "milter/options.h"

namespace hamsafe::milter {

std::vector<tokenizer::Network> NetworksOf(const std::vector<conf::Network>& networks) {
  std::vector<tokenizer::Network> converted;
  converted.reserve(networks.size());
  for (const conf::Network& network : networks) {
    converted.push_back({network.address, network.prefix_bits});
  }
  return converted;
}

tokenizer::Options TokenizerOptions(const conf::Settings& settings) {
  tokenizer::Options options;
  options.trusted_networks = NetworksOf(settings.trusted_relays.networks);
  options.trusted_hosts = settings.trusted_relays.hosts;
  options.subject_tag = settings.subject_tag;
  return options;
}

feedback::Options FeedbackOptions(const conf::Settings& settings) {
  return {settings.feedback, settings.user, settings.reports.expire_days,
          settings.reports.accounts_to_agree, TokenizerOptions(settings)};
}

model::Targets TargetsOf(const conf::Settings& settings) {
  return TargetsOf(settings, settings.false_positive_target);
}

model::Targets TargetsOf(const conf::Settings& settings, const conf::Rates& rates) {
  return {rates.tag, rates.reject, settings.stale_after_days};
}

}  // namespace hamsafe::milter
