// trainer/dataset_builder.h: collects messages in any order and lays them out as a Dataset.
// Time and memory are linear: four bytes for each feature of each message, and about twenty for
// each distinct feature. One thread at a time.
#pragma once
#include <cstddef>
#include <memory>
#include <span>

#include "trainer/dataset.h"

namespace hamsafe::trainer {

class DatasetBuilder {
 public:
  DatasetBuilder();
  ~DatasetBuilder();

  // `features` are distinct. Returns the number of messages added before this one.
  std::size_t Add(std::span<const tokenizer::Feature> features);

  struct Choice {
    std::size_t message = 0;  // What Add returned.
    Sample sample;
  };
  // Makes a row of each choice, in the order given, and sets Sample::position from that order.
  // Features found in fewer than `fewest_rows` rows (at most 255) get no column. Columns are
  // numbered as they first appear, so the order of the calls to Add leaves no trace.
  Dataset Finish(std::vector<Choice> choices, std::size_t fewest_rows = 1) &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hamsafe::trainer
