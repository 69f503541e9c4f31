// model/stump_table.h: the default scorer. Each stump is one feature, found with one table lookup.
#pragma once
#include <string>
#include <vector>

#include "model/scorer.h"

namespace hamsafe::model {

struct Stump {
  tokenizer::Feature feature = 0;
  float weight = 0;
};

class StumpTable final : public Scorer {
 public:
  StumpTable(std::vector<Stump> stumps, double bias);
  // Throws FormatError.
  static StumpTable Read(ByteReader& in);

  [[nodiscard]] double Score(Features features) const override;
  [[nodiscard]] std::vector<double> Contributions(Features features) const override;
  [[nodiscard]] std::size_t StumpCount() const override { return stumps_.size(); }
  [[nodiscard]] ScorerType type() const override { return ScorerType::kStumpTable; }
  void Write(ByteWriter& out) const override;

 private:
  std::vector<Stump> stumps_;
  double bias_;
};

}  // namespace hamsafe::model
