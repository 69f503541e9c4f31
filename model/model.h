// model/model.h: a trained filter. Any number of threads may read one.
#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/scorer.h"

namespace hamsafe::model {

// Scores of mail that the scorer which scored it was not trained on, each list highest first.
struct Calibration {
  std::vector<double> ham;
  std::vector<double> spam;
};

struct Provenance {
  std::string algorithm;
  std::int64_t trained_at = 0;   // Unix time.
  std::int64_t oldest_mail = 0;  // Unix time; 0 if no message was dated.
  std::int64_t newest_mail = 0;
  std::uint64_t ham_count = 0;
  std::uint64_t spam_count = 0;
};

struct Model {
  Provenance provenance;
  Calibration calibration;
  std::shared_ptr<const Scorer> scorer;
};

}  // namespace hamsafe::model
