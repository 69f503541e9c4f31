// trainer/load_dataset.h: labelled mail as a Dataset in one call, as `train` would read it.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "tokenizer/tokenizer.h"
#include "trainer/dataset.h"

namespace hamsafe::trainer {

// Rows are oldest first. Duplicates count once, and mail under both labels is left out, as are
// files that are not mail. Features found in fewer than `fewest_rows` rows get no column; the
// default is FewestRowsFor the messages. Throws an Error if a path cannot be read.
Dataset LoadDataset(const std::vector<std::string>& ham, const std::vector<std::string>& spam,
                    const tokenizer::Options& options = {},
                    std::optional<std::size_t> fewest_rows = {});

}  // namespace hamsafe::trainer
