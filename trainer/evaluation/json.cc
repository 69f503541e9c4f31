#include <nlohmann/json.hpp>

#include "trainer/evaluation/evaluation.h"

namespace hamsafe::trainer {
namespace {

using Json = nlohmann::ordered_json;

Json JsonOf(const Proportion& proportion) {
  return {{"count", proportion.count},
          {"total", proportion.total},
          {"rate", proportion.rate},
          {"low", proportion.low},
          {"high", proportion.high}};
}

Json JsonOf(const AtTarget& at) {
  return {{"target", at.threshold.rate},
          {"threshold", at.points},
          {"standing", model::StandingOf(at.threshold)},
          {"false_positives", JsonOf(at.false_positives)},
          {"caught", JsonOf(at.caught)}};
}

Json JsonOf(const Judged& mistake) {
  return {{"name", mistake.name},
          {"subject", mistake.subject},
          {"verdict", model::NameOf(mistake.verdict)},
          {"score", mistake.points}};
}

template <typename Item>
Json JsonOf(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(JsonOf(item));
  return array;
}

}  // namespace

std::string ToJson(const Evaluation& evaluation) {
  const Json all = {{"ham", evaluation.points.ham.size()},
                    {"spam", evaluation.points.spam.size()},
                    {"tag", JsonOf(evaluation.tag)},
                    {"reject", evaluation.reject ? JsonOf(*evaluation.reject) : Json()},
                    {"targets", JsonOf(evaluation.targets)},
                    {"mean_missed", evaluation.mean_missed},
                    {"worst_false_positives", JsonOf(evaluation.false_positives)},
                    {"worst_missed", JsonOf(evaluation.missed)}};
  return all.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace hamsafe::trainer
