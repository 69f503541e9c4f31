#include "milter/scan.h"

#include <fmt/format.h>

namespace hamsafe::milter {
namespace {

// A tokenizer keeps the buffers that its largest message needed.
constexpr std::size_t kLargestPooledMessage = 32 * 1024;

std::string_view ActionName(Action action) {
  constexpr std::string_view kNames[] = {"observe", "pass", "tag", "reject", "quarantine"};
  return kNames[static_cast<std::size_t>(action)];
}

Action ActionFor(model::Verdict verdict, const conf::Settings& settings, Protocol protocol) {
  if (settings.observe) return Action::kObserve;
  if (verdict == model::Verdict::kHam) return Action::kPass;
  // Only a spamd client itself can refuse a message.
  if (verdict == model::Verdict::kSpam || protocol == Protocol::kSpamd) return Action::kTag;
  return settings.quarantine ? Action::kQuarantine : Action::kReject;
}

}  // namespace

Scan::Scan(Service& service, Protocol protocol, const tokenizer::Client& client, Envelope envelope)
    : service_(service),
      protocol_(protocol),
      envelope_(std::move(envelope)),
      pool_(service.policy()->tokenizers) {
  ++service_.open_scans;
  if (envelope_.authenticated) return;
  try {
    tokenizer_.emplace(pool_->Take()).Start(client);
  } catch (const std::exception& error) {
    Fail(error.what());
  }
}

Scan::~Scan() { --service_.open_scans; }

void Scan::Feed(std::string_view bytes) {
  size_ += bytes.size();
  try {
    if (tokenizer_) tokenizer_->Feed(bytes);
  } catch (const std::exception& error) {
    Fail(error.what());
  }
}

void Scan::Fail(std::string_view why) {
  tokenizer_.reset();
  error_ = why.empty() ? "unknown" : why;
}

Outcome Scan::Finish(std::string_view queue_id) {
  const std::shared_ptr<const Policy> policy = service_.policy();
  Outcome outcome;
  outcome.decision = Judge(policy->filter);
  outcome.action = ActionFor(outcome.decision.verdict, policy->settings, protocol_);
  if (outcome.action == Action::kTag || outcome.action == Action::kQuarantine) {
    outcome.subject_tag = policy->settings.subject_tag;
  }
  Record(outcome, *policy, queue_id);
  return outcome;
}

Decision Scan::Judge(const Filter& filter) {
  if (!error_.empty()) return {};
  if (!tokenizer_) return filter.Judge({}, envelope_);
  try {
    const tokenizer::Message& message = tokenizer_->Finish();
    limits_ = message.limits;
    Decision decision = filter.Judge(message, envelope_);
    if (size_ <= kLargestPooledMessage) pool_->Give(std::move(*tokenizer_));
    return decision;
  } catch (const std::exception& error) {
    Fail(error.what());
    return {};
  }
}

void Scan::Record(const Outcome& outcome, const Policy& policy, std::string_view queue_id) {
  const Decision& decision = outcome.decision;
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started_;
  service_.metrics.CountMessage(decision, limits_, took.count());
  if (decision.score && decision.verdict == model::Verdict::kHam) ++service_.passed_as_ham;

  const std::string& why = decision.rule == Rule::kNoModel ? policy.why_no_model : error_;
  const auto write = why.empty() && decision.failed_pattern.empty() ? &Log::Info : &Log::Warning;
  (service_.log.*write)("message",
                        {{"queue_id", queue_id},
                         {"via", protocol_ == Protocol::kSpamd ? "spamd" : ""},
                         {"verdict", NameOf(decision.verdict)},
                         {"score", decision.unscored() ? "" : fmt::to_string(decision.points)},
                         {"rule", NameOf(decision.rule)},
                         {"action", ActionName(outcome.action)},
                         {"threshold", decision.score ? StandingOf(decision.thresholds.tag) : ""},
                         {"reject_withheld", decision.reject_withheld},
                         {"size", fmt::to_string(size_)},
                         {"limits", fmt::to_string(fmt::join(limits_, ","))},
                         {"failed_pattern", decision.failed_pattern},
                         {"why", why}});
}

}  // namespace hamsafe::milter
