#include "model/stump_table.h"

#include <cmath>
#include <numeric>

namespace hamsafe::model {

StumpTable::StumpTable(std::vector<Stump> stumps, double bias)
    : stumps_(std::move(stumps)), bias_(bias) {
  std::ranges::sort(stumps_, {}, &Stump::feature);
}

StumpTable StumpTable::Read(ByteReader& in) {
  const auto bias = in.Get<double>();
  std::vector<Stump> stumps(in.GetCount(12));
  for (Stump& stump : stumps) {
    stump = {in.Get<tokenizer::Feature>(), in.Get<float>()};
    if (!std::isfinite(stump.weight + bias)) throw FormatError("a weight is not a number");
  }
  return {std::move(stumps), bias};
}

void StumpTable::Write(ByteWriter& out) const {
  out.Put(bias_);
  out.PutCount(stumps_.size());
  for (const Stump& stump : stumps_) {
    out.Put(stump.feature);
    out.Put(stump.weight);
  }
}

std::vector<double> StumpTable::Contributions(Features features) const {
  std::vector<double> moved;
  for (const tokenizer::Feature feature : features) {
    const auto found = std::ranges::lower_bound(stumps_, feature, {}, &Stump::feature);
    const bool known = found != stumps_.end() && found->feature == feature;
    moved.push_back(known ? found->weight / 10 : 0);
  }
  return moved;
}

double StumpTable::Score(Features features) const {
  const std::vector<double> moved = Contributions(features);
  return std::accumulate(moved.begin(), moved.end(), bias_);
}

}  // namespace hamsafe::model
