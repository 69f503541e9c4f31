// cli/train_report.h: what `train` prints.
#pragma once
#include <string_view>

#include "conf/settings.h"
#include "trainer/corpus/corpus.h"
#include "trainer/guard.h"
#include "trainer/train.h"

namespace hamsafe::cli {

// Rewrites one line of standard error if that is a terminal. Empty text clears the line.
void ShowProgress(std::string_view text);

// How each folder would be used. It opens no message.
void ReportPlan(const trainer::Sources& sources);
// What was read, and what was left out and why.
void ReportCorpus(const trainer::Corpus& corpus);
void ReportSuspects(const trainer::Dataset& data, const trainer::TrainResult& result,
                    std::size_t most);
void ReportModel(const model::Model& model, const conf::Settings& settings);
void ReportComparison(const trainer::Comparison& comparison);

}  // namespace hamsafe::cli
