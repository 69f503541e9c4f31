// milter/options.h: settings in the forms that the other folders take.
#pragma once
#include <vector>

#include "conf/settings.h"
#include "feedback/store.h"
#include "model/thresholds.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::milter {

std::vector<tokenizer::Network> NetworksOf(const std::vector<conf::Network>& networks);
tokenizer::Options TokenizerOptions(const conf::Settings& settings);
feedback::Options FeedbackOptions(const conf::Settings& settings);
// The site's targets, or those of one entry of settings.domains.
model::Targets TargetsOf(const conf::Settings& settings);
model::Targets TargetsOf(const conf::Settings& settings, const conf::Rates& rates);

}  // namespace hamsafe::milter
