#include "trainer/train.h"

#include <algorithm>
#include <numeric>

#include "model/error.h"

namespace hamsafe::trainer {

TrainResult Train(const Dataset& data, const Algorithm& algorithm, const LearnerOptions& options,
                  const TrainProgress& progress) {
  TrainResult result;
  model::Provenance& provenance = result.model.provenance;
  provenance.algorithm = algorithm.name;
  for (const Sample& sample : data.samples) {
    ++(sample.spam ? provenance.spam_count : provenance.ham_count);
    if (sample.time == 0) continue;
    if (provenance.oldest_mail == 0 || sample.time < provenance.oldest_mail)
      provenance.oldest_mail = sample.time;
    provenance.newest_mail = std::max(provenance.newest_mail, sample.time);
  }
  if (std::min(provenance.ham_count, provenance.spam_count) < kFewestPerClass) {
    throw Error(EX_DATAERR, "too few messages: " + std::to_string(provenance.ham_count) +
                                " ham and " + std::to_string(provenance.spam_count) +
                                " spam; training needs " + std::to_string(kFewestPerClass) +
                                " of each");
  }
  std::vector<Row> rows(data.samples.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Fit fit = algorithm.prepare(data, rows, options);
  result.held_out.resize(rows.size());
  model::Calibration& calibration = result.model.calibration;
  constexpr std::size_t kBlocks = 4;
  const auto block_of = [&](Row row) {
    return std::min(kBlocks - 1, static_cast<std::size_t>(data.samples[row].position * kBlocks));
  };
  for (std::size_t block = 1; block < kBlocks; ++block) {
    std::vector<Row> earlier;
    std::ranges::copy_if(rows, std::back_inserter(earlier),
                         [&](Row row) { return block_of(row) < block; });
    const auto scorer = fit(earlier);
    for (const Row row : rows) {
      if (block_of(row) != block) continue;
      result.held_out[row] = scorer->Score(data.FeaturesOf(row));
      (data.samples[row].spam ? calibration.spam : calibration.ham)
          .push_back(*result.held_out[row]);
    }
    if (progress) progress(block, kBlocks);
  }
  std::ranges::sort(calibration.ham, std::greater());
  std::ranges::sort(calibration.spam, std::greater());
  result.model.scorer = fit(rows);
  if (progress) progress(kBlocks, kBlocks);
  return result;
}

}  // namespace hamsafe::trainer
