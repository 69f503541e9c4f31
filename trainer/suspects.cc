#include "trainer/suspects.h"

#include <algorithm>

#include "trainer/missed.h"

namespace hamsafe::trainer {
namespace {

double MedianOf(std::vector<double>& scores) {
  const auto middle = scores.begin() + std::ssize(scores) / 2;
  std::ranges::nth_element(scores, middle);
  return *middle;
}

}  // namespace

std::vector<double> LabelSupport(const Dataset& data,
                                 std::span<const std::optional<double>> held_out) {
  ClassScores scores;
  for (Row row = 0; row < held_out.size(); ++row) {
    if (held_out[row]) scores.Add(data.samples[row].spam, *held_out[row]);
  }
  std::vector<double> support(held_out.size(), 1);
  if (scores.ham.empty() || scores.spam.empty()) return support;
  const double ham = MedianOf(scores.ham);
  const double spam = MedianOf(scores.spam);
  for (Row row = 0; row < held_out.size() && spam > ham; ++row) {
    if (!held_out[row]) continue;
    const double towards_spam = (*held_out[row] - ham) / (spam - ham);
    support[row] = data.samples[row].spam ? towards_spam : 1 - towards_spam;
  }
  return support;
}

std::vector<Row> FindSuspects(const Dataset& data,
                              std::span<const std::optional<double>> held_out) {
  const std::vector<double> support = LabelSupport(data, held_out);
  std::vector<Row> suspects;
  for (Row row = 0; row < support.size(); ++row) {
    if (support[row] < kLeastSupport) suspects.push_back(row);
  }
  std::ranges::stable_sort(suspects, {}, [&](Row row) { return support[row]; });
  return suspects;
}

}  // namespace hamsafe::trainer
