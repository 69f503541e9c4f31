// trainer/copies.h: finds the rows that are copies of one message, such as one campaign sent to
// many users. A score only counts as held out if the fit saw no copy.
#pragma once
#include <vector>

#include "trainer/dataset.h"

namespace hamsafe::trainer {

// By row: the first row of its group of copies. The time is n log n in the rows.
std::vector<Row> FindOriginals(const Dataset& data);

}  // namespace hamsafe::trainer
