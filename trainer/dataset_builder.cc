#include "trainer/dataset_builder.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

namespace hamsafe::trainer {
namespace {

using tokenizer::Feature;
using FeatureId = std::uint32_t;

// Numbers features from 1 as they first appear. Slots hold only the number, which keeps the table
// at a third of the usual size and lets it grow without a second copy.
class FeatureNumbering {
 public:
  void Number(std::span<const Feature> features, std::vector<FeatureId>& ids) {
    if (const std::size_t most = by_id_.size() + features.size(); 3 * most > 2 * slots_.size()) {
      Rebuild(std::bit_ceil(3 * most / 2 + 1));
    }
    // Nearly all the time goes to cache misses, so a whole message's are started together.
    for (const Feature feature : features) __builtin_prefetch(&slots_[HomeOf(feature)]);
    for (const Feature feature : features) __builtin_prefetch(&by_id_[slots_[HomeOf(feature)]]);
    for (const Feature feature : features) {
      std::size_t at = HomeOf(feature);
      while (slots_[at] != 0 && by_id_[slots_[at]] != feature) at = After(at);
      if (slots_[at] == 0) {
        slots_[at] = static_cast<FeatureId>(by_id_.size());
        by_id_.push_back(feature);
      }
      ids.push_back(slots_[at]);
    }
  }

  std::vector<Feature> TakeFeatures() {
    slots_ = std::vector<FeatureId>();
    return std::move(by_id_);
  }

 private:
  [[nodiscard]] std::size_t HomeOf(Feature feature) const {
    return (feature * 0x9e3779b97f4a7c15) >> shift_;
  }
  [[nodiscard]] std::size_t After(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void Rebuild(std::size_t size) {
    constexpr std::size_t kAhead = 16;
    slots_ = std::vector<FeatureId>();
    slots_.resize(size);
    shift_ = 64 - std::countr_zero(size);
    for (std::size_t id = 1; id < by_id_.size(); ++id) {
      if (id + kAhead < by_id_.size()) __builtin_prefetch(&slots_[HomeOf(by_id_[id + kAhead])]);
      std::size_t at = HomeOf(by_id_[id]);
      while (slots_[at] != 0) at = After(at);
      slots_[at] = static_cast<FeatureId>(id);
    }
  }

  std::vector<FeatureId> slots_;
  std::vector<Feature> by_id_ = {0};
  int shift_ = 0;
};

// Large enough that the allocator hands each block back to the system when it is freed.
constexpr std::size_t kCellsPerBlock = std::size_t{9} << 20;

struct CellBlock {
  std::vector<FeatureId> ids;
  std::size_t rows_waiting = 0;
};

struct StoredMessage {
  std::size_t block = 0;
  std::span<const FeatureId> ids;
};

void SetPositions(std::vector<Sample>& samples) {
  for (const bool spam : {false, true}) {
    const auto count = std::count_if(samples.begin(), samples.end(),
                                     [&](const Sample& sample) { return sample.spam == spam; });
    double rank = 0;
    for (Sample& sample : samples) {
      if (sample.spam == spam && count > 1)
        sample.position = rank++ / static_cast<double>(count - 1);
    }
  }
}

}  // namespace

struct DatasetBuilder::State {
  FeatureNumbering numbering;
  std::vector<CellBlock> blocks;
  std::vector<StoredMessage> messages;
};

DatasetBuilder::DatasetBuilder() : state_(std::make_unique<State>()) {}
DatasetBuilder::~DatasetBuilder() = default;

std::size_t DatasetBuilder::Add(std::span<const Feature> features) {
  std::vector<CellBlock>& blocks = state_->blocks;
  if (blocks.empty() || blocks.back().ids.size() + features.size() > blocks.back().ids.capacity()) {
    blocks.emplace_back().ids.reserve(std::max(kCellsPerBlock, features.size()));
  }
  std::vector<FeatureId>& ids = blocks.back().ids;
  state_->numbering.Number(features, ids);
  StoredMessage& message = state_->messages.emplace_back();
  message.block = blocks.size() - 1;
  message.ids = std::span(ids).last(features.size());
  return state_->messages.size() - 1;
}

Dataset DatasetBuilder::Finish(std::vector<Choice> choices, std::size_t fewest_rows) && {
  const std::unique_ptr<State> state = std::move(state_);
  const std::vector<Feature> features = state->numbering.TakeFeatures();
  std::vector<std::uint8_t> rows_with(features.size());
  std::size_t most_cells = 0;
  for (const Choice& choice : choices) {
    const StoredMessage& message = state->messages[choice.message];
    ++state->blocks[message.block].rows_waiting;
    most_cells += message.ids.size();
    for (const FeatureId id : message.ids) rows_with[id] += rows_with[id] < fewest_rows ? 1 : 0;
  }

  constexpr Column kNoColumn = std::numeric_limits<Column>::max();
  std::vector<Column> columns(features.size(), kNoColumn);
  Dataset data;
  data.fewest_rows = fewest_rows;
  data.cells.reserve(most_cells);
  data.samples.reserve(choices.size());
  for (Choice& choice : choices) {
    const StoredMessage& message = state->messages[choice.message];
    for (const FeatureId id : message.ids) __builtin_prefetch(&columns[id]);
    for (const FeatureId id : message.ids) {
      if (columns[id] == kNoColumn) {
        if (rows_with[id] < fewest_rows) continue;
        columns[id] = static_cast<Column>(data.features.size());
        data.features.push_back(features[id]);
      }
      data.cells.push_back(columns[id]);
    }
    data.starts.push_back(data.cells.size());
    data.samples.push_back(std::move(choice.sample));
    if (CellBlock& block = state->blocks[message.block]; --block.rows_waiting == 0) block = {};
  }
  SetPositions(data.samples);
  return data;
}

}  // namespace hamsafe::trainer
