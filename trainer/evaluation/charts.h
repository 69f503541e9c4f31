// trainer/evaluation/charts.h: the evaluation page's charts, as SVG elements that the page styles.
#pragma once
#include <string>

#include "trainer/evaluation/evaluation.h"

namespace hamsafe::trainer {

// Spam caught against false positives, on a logarithmic axis.
std::string RocChart(const Evaluation& evaluation);
// Both classes' scores, with the thresholds.
std::string ScoreChart(const Evaluation& evaluation);

}  // namespace hamsafe::trainer
