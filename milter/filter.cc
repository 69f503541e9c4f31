#include "milter/filter.h"

#include <algorithm>
#include <ctime>

#include "milter/options.h"
#include "model/model_file.h"

namespace hamsafe::milter {
namespace {

using model::Verdict;

// Clients such as Exim go by the number alone, so a rule that overrides the model sets it too.
constexpr double kBlockedPoints = 100;
constexpr double kReportedSpamPoints = model::kTagPoints + 1;
constexpr double kReportedHamPoints = 0;

// Without a model, only the rates are known.
model::Thresholds ThresholdsOrRates(const model::Model* model, const model::Targets& targets,
                                    std::int64_t now) {
  if (model != nullptr) return model::ThresholdsFor(*model, targets, now);
  model::Thresholds rates;
  rates.tag.rate = targets.tag;
  if (targets.reject) rates.reject = model::Threshold{.rate = *targets.reject};
  return rates;
}

bool TakesComplaints(std::string_view recipient) {
  const std::string_view mailbox =
      WithoutOuter(recipient.substr(0, recipient.find_first_of("@+")), "\"");
  return mailbox == "postmaster" || mailbox == "abuse";
}

void Condemn(Decision& decision, Rule rule, double points) {
  decision.rule = rule;
  decision.points = points;
  decision.verdict = decision.thresholds.reject ? Verdict::kReject : Verdict::kSpam;
}

void Score(Decision& decision, double score) {
  const model::Thresholds& thresholds = decision.thresholds;
  decision.rule = Rule::kScore;
  decision.score = score;
  decision.points = model::Points(score, thresholds);
  decision.verdict = model::Classify(score, thresholds);
  if (decision.verdict == Verdict::kSpam && thresholds.reject && score > thresholds.reject->score) {
    decision.reject_withheld = thresholds.reject_withheld;
  }
}

void HeedReport(Decision& decision, std::optional<feedback::Label> report) {
  if (report == feedback::Label::kHam) {
    decision.rule = Rule::kReportedHam;
    decision.verdict = Verdict::kHam;
    decision.points = std::min(decision.points, kReportedHamPoints);
    decision.reject_withheld = "";
  } else if (report == feedback::Label::kSpam && decision.verdict == Verdict::kHam) {
    decision.rule = Rule::kReportedSpam;
    decision.verdict = Verdict::kSpam;
    decision.points = kReportedSpamPoints;
  }
}

}  // namespace

std::string_view NameOf(Rule rule) {
  constexpr std::string_view kNames[] = {"authenticated", "allow_list", "gtube",
                                         "block_list",    "no_model",   "error",
                                         "reported_ham",  "score",      "reported_spam"};
  return kNames[static_cast<std::size_t>(rule)];
}

Filter::Filter(const conf::Settings& settings, std::shared_ptr<const model::Model> model,
               std::int64_t now, feedback::Matcher reports)
    : model_(std::move(model)),
      site_(ThresholdsOrRates(model_.get(), TargetsOf(settings), now)),
      lists_(settings),
      reports_(std::move(reports)) {
  for (const auto& [domain, rates] : settings.domains) {
    domains_.emplace(domain, ThresholdsOrRates(model_.get(), TargetsOf(settings, rates), now));
  }
}

Filter Filter::Load(const conf::Settings& settings,
                    const std::function<void(std::string_view)>& note) {
  auto model = std::make_shared<const model::Model>(model::LoadModel(settings.model));
  feedback::Matcher reports;
  try {
    reports = feedback::Matcher(FeedbackOptions(settings), settings.model);
  } catch (const Error& error) {
    if (note) note(std::string("going on without reported mail: ") + error.what());
  }
  return {settings, std::move(model), std::time(nullptr), std::move(reports)};
}

Decision Filter::Judge(const tokenizer::Message& message, const Envelope& envelope) const {
  Decision decision;
  decision.thresholds = MostCautious(envelope.recipients);
  Decide(message, envelope, decision);
  // One reply covers all recipients, so one such recipient spares the message for all.
  if (decision.verdict == Verdict::kReject &&
      std::ranges::any_of(envelope.recipients, TakesComplaints)) {
    decision.verdict = Verdict::kSpam;
    decision.reject_withheld = "postmaster";
  }
  return decision;
}

void Filter::Decide(const tokenizer::Message& message, const Envelope& envelope,
                    Decision& decision) const {
  if (envelope.authenticated) {
    decision.rule = Rule::kAuthenticated;
  } else if (lists_.Allows(message, envelope, decision.failed_pattern)) {
    decision.rule = Rule::kAllowList;
  } else if (message.gtube) {
    Condemn(decision, Rule::kGtube, model::kGtubePoints);
  } else if (lists_.Blocks(message, envelope, decision.failed_pattern)) {
    Condemn(decision, Rule::kBlockList, kBlockedPoints);
  } else if (!model_) {
    decision.rule = Rule::kNoModel;
  } else {
    Score(decision, model_->scorer->Score(message.features));
    HeedReport(decision, reports_.Match(message, envelope.recipients));
  }
}

const model::Thresholds& Filter::ThresholdsOf(std::string_view recipient) const {
  for (auto domain = DomainOf(recipient); !domain.empty(); domain = ParentOf(domain)) {
    if (const auto own = domains_.find(domain); own != domains_.end()) return own->second;
  }
  return site_;
}

model::Thresholds Filter::MostCautious(const std::vector<std::string>& recipients) const {
  if (domains_.empty() || recipients.empty()) return site_;
  model::Thresholds cautious = ThresholdsOf(recipients.front());
  for (const std::string& recipient : recipients) {
    const model::Thresholds& own = ThresholdsOf(recipient);
    if (own.tag.rate < cautious.tag.rate) cautious.tag = own.tag;
    if (!own.reject || (cautious.reject && own.reject->rate < cautious.reject->rate)) {
      cautious.reject = own.reject;
      cautious.reject_withheld = own.reject_withheld;
    }
  }
  return cautious;
}

}  // namespace hamsafe::milter
