// milter/filter.h: what happens to a message. The milter, spamd, `check`, `explain` and `eval` all
// ask this one class. It is immutable, so any number of threads may use one.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conf/settings.h"
#include "feedback/matcher.h"
#include "milter/envelope.h"
#include "milter/lists.h"
#include "model/thresholds.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::milter {

// In the order in which they are tried.
enum class Rule : std::uint8_t {
  kAuthenticated,
  kAllowList,
  kGtube,
  kBlockList,
  kNoModel,
  kError,  // The daemon's answer when judging failed.
  kReportedHam,
  kScore,
  kReportedSpam,
};
// "authenticated", "allow_list", "gtube", "block_list", "no_model", "error", "reported_ham",
// "score" or "reported_spam".
std::string_view NameOf(Rule rule);

struct Decision {
  model::Verdict verdict = model::Verdict::kHam;
  Rule rule = Rule::kError;
  // What users see as the score. It is above model::kTagPoints unless the verdict is ham, whichever
  // rule decided, and 0 for mail that passes unscored.
  double points = 0;
  std::optional<double> score;   // On the scorer's scale, if the model was asked.
  model::Thresholds thresholds;  // Those for the recipients; meaningless without a model.
  // Why spam was not rejected: "uncertified", "stale", "postmaster", or else empty.
  std::string_view reject_withheld;
  // A pattern that failed at match time, and so counted as not matching; or else empty.
  std::string failed_pattern;

  // Such mail gets no verdict header.
  [[nodiscard]] bool unscored() const {
    return rule == Rule::kAuthenticated || rule == Rule::kAllowList || rule == Rule::kNoModel ||
           rule == Rule::kError;
  }
};

class Filter {
 public:
  // `model` may be null. `now`, in Unix time, tells whether it is stale.
  Filter(const conf::Settings& settings, std::shared_ptr<const model::Model> model,
         std::int64_t now, feedback::Matcher reports = {});
  // With the model and the reports that the settings name. Throws Error without a usable model.
  // Reports that cannot be read are left out, and `note` is told why.
  static Filter Load(const conf::Settings& settings,
                     const std::function<void(std::string_view)>& note = {});

  [[nodiscard]] Decision Judge(const tokenizer::Message& message,
                               const Envelope& envelope = {}) const;

  [[nodiscard]] const std::shared_ptr<const model::Model>& model() const { return model_; }
  // The site's own; meaningless without a model.
  [[nodiscard]] const model::Thresholds& thresholds() const { return site_; }

 private:
  [[nodiscard]] const model::Thresholds& ThresholdsOf(std::string_view recipient) const;
  [[nodiscard]] model::Thresholds MostCautious(const std::vector<std::string>& recipients) const;
  void Decide(const tokenizer::Message& message, const Envelope& envelope,
              Decision& decision) const;

  std::shared_ptr<const model::Model> model_;
  model::Thresholds site_;
  std::map<std::string, model::Thresholds, std::less<>> domains_;
  Lists lists_;
  feedback::Matcher reports_;
};

}  // namespace hamsafe::milter
