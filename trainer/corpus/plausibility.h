// trainer/corpus/plausibility.h: tells wrong labels from corrections, with the installed model as
// the witness. The mail that a model gets wrong scores near its threshold. Mail under a swapped or
// malicious label scores like the bulk of the other class.
#pragma once
#include <cstddef>
#include <string>
#include <vector>

#include "model/model.h"
#include "trainer/corpus/evidence.h"

namespace hamsafe::trainer {

class Plausibility {
 public:
  explicit Plausibility(const model::Calibration& calibration);

  // Whether a score is typical of the class that the label does not name.
  [[nodiscard]] bool Belies(bool spam, double score) const {
    return spam ? score < typical_ham_ : score > typical_spam_;
  }
  // Whether that many of `total` labels of one class being belied is beyond the model's own errors.
  [[nodiscard]] bool TooMany(bool spam, std::size_t belied, std::size_t total) const;

 private:
  double typical_ham_;
  double typical_spam_;
  double usual_belied_ham_ = 0;
  double usual_belied_spam_ = 0;
};

struct Distrusted {
  std::string account;
  bool spam = false;  // The label that it gave.
  std::size_t count = 0;
};

// Where too many of an account's labels of one class are belied, drops all of them that the model
// disagrees with at the threshold for `tag_rate`.
std::vector<Distrusted> DropImplausible(std::vector<Evidence>& evidence,
                                        const model::Calibration& calibration, double tag_rate);

}  // namespace hamsafe::trainer
