// trainer/dataset.h: the labelled, sparse, binary data that every learner reads.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tokenizer/feature.h"

namespace hamsafe::trainer {

using Row = std::uint32_t;     // A message.
using Column = std::uint32_t;  // A feature.

struct Sample {
  std::string name;  // As `check` would print it.
  bool spam = false;
  std::int64_t time = 0;  // Unix time; 0 if the message is not dated.
  float weight = 1;       // How much its label counts.
  // Where it lies in time among the samples of its class: 0 is the oldest and 1 the newest.
  double position = 0;
};

// A feature seen in one message is good evidence, but larger data sets fill a model without them.
constexpr std::size_t FewestRowsFor(std::size_t messages) { return messages <= 30'000 ? 1 : 2; }

// Immutable once built. The same mail gives the same data set with any number of threads.
struct Dataset {
  std::vector<Sample> samples;               // By row.
  std::vector<tokenizer::Feature> features;  // By column.
  // Row r has cells[starts[r]] up to cells[starts[r + 1]]: distinct, in no particular order.
  std::vector<std::size_t> starts = {0};
  std::vector<Column> cells;
  // Features in fewer rows have no column.
  std::size_t fewest_rows = 1;

  [[nodiscard]] std::span<const Column> Columns(Row row) const {
    return {cells.data() + starts[row], cells.data() + starts[row + 1]};
  }
  [[nodiscard]] std::vector<tokenizer::Feature> FeaturesOf(Row row) const {
    std::vector<tokenizer::Feature> found;
    found.reserve(Columns(row).size());
    for (const Column column : Columns(row)) found.push_back(features[column]);
    return found;
  }
};

}  // namespace hamsafe::trainer
