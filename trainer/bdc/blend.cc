#include "trainer/bdc/blend.h"

#include <cmath>

#include "trainer/minimise.h"

namespace hamsafe::trainer::bdc {
namespace {

constexpr model::Votes kUsualShares = {
    0.05,  // subject
    0.25,  // body
    0.1,   // stem
    0.1,   // opening
    0.4,   // pair
    0.05,  // shape
    0.02,  // hidden
    0.4,   // header
    0.3,   // relay
    0.15,  // link
    0.05,  // structure
    0.7,   // overall
    0.2,   // joint
};
// Few messages are hard enough to bear on the shares, so it takes many to move them far.
constexpr double kPullToUsual = 20;

// The search runs over the square roots of the shares, which keeps them positive.
model::Blend BlendAt(std::span<const double> point) {
  model::Blend blend;
  for (std::size_t i = 0; i < blend.shares.size(); ++i) blend.shares[i] = point[i] * point[i];
  blend.bias = point.back();
  return blend;
}

}  // namespace

model::Blend FitBlend(const Examples& examples, std::span<const model::Votes> votes) {
  const auto objective = [&](std::span<const double> point, std::span<double> gradient) {
    const model::Blend blend = BlendAt(point);
    double total = blend.bias * blend.bias / 2;
    std::ranges::fill(gradient, 0);
    gradient.back() = blend.bias;
    for (const Row row : examples.rows) {
      const bool spam = examples.data.samples[row].spam;
      const double side = spam ? 1 : -1;
      const CostAt cost = examples.costs.Of(spam)(side * blend.Of(votes[row]));
      total += examples.weights[row] * cost.value;
      const double slope = examples.weights[row] * side * cost.slope;
      for (std::size_t k = 0; k < kUsualShares.size(); ++k) gradient[k] += slope * votes[row][k];
      gradient.back() += slope;
    }
    for (std::size_t k = 0; k < kUsualShares.size(); ++k) {
      const double distance = blend.shares[k] - kUsualShares[k];
      const double pull = kPullToUsual / kUsualShares[k];
      total += pull * distance * distance / 2;
      gradient[k] = (gradient[k] + pull * distance) * 2 * point[k];
    }
    return total;
  };
  std::vector<double> point(kUsualShares.size() + 1);
  for (std::size_t k = 0; k < kUsualShares.size(); ++k) point[k] = std::sqrt(kUsualShares[k]);
  Minimise(point, objective, /*max_iterations=*/60, /*tolerance=*/1e-2);
  return BlendAt(point);
}

}  // namespace hamsafe::trainer::bdc
