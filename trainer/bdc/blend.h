// trainer/bdc/blend.h: how much each vote counts. The shares minimise the costs on votes cast out
// of fold. They are never negative, and stay near the usual ones unless the mail says otherwise.
#pragma once
#include <span>

#include "model/stump_table.h"
#include "trainer/bdc/examples.h"

namespace hamsafe::trainer::bdc {

// `votes` are by row of the data set.
model::Blend FitBlend(const Examples& examples, std::span<const model::Votes> votes);

}  // namespace hamsafe::trainer::bdc
