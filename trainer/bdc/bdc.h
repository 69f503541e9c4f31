// trainer/bdc/bdc.h: the default learner.
#pragma once
#include "trainer/learner.h"

namespace hamsafe::trainer {

Fit PrepareBdc(const Dataset& data, std::span<const Row> rows, const LearnerOptions& options);

}  // namespace hamsafe::trainer
