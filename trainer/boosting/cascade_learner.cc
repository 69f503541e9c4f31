#include "trainer/boosting/cascade_learner.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "trainer/boosting/booster.h"
#include "trainer/boosting/stage_search.h"

namespace hamsafe::trainer::boosting {
namespace {

// The rows that the next stage works with.
struct Pool {
  std::vector<Row> positives;
  std::vector<Row> negatives;
};

class CascadeLearner {
 public:
  CascadeLearner(const Dataset& data, std::span<const Row> training,
                 std::span<const Row> validation, const CascadePlan& plan)
      : data_(data),
        plan_(plan),
        seeks_spam_(plan.sought == model::Cascade::Sought::kSpam),
        vocabulary_(data, training, plan.all_features),
        training_(PoolOf(training)),
        validation_(PoolOf(validation)) {}

  std::shared_ptr<const model::Cascade> Learn() {
    const auto negatives_at_start = static_cast<double>(validation_.negatives.size());
    std::vector<model::Stage> stages;
    for (bool more = true; more;) {
      const std::size_t negatives_before = validation_.negatives.size();
      model::Stage stage = LearnStage();
      KeepThoseThatPass(stage, validation_.negatives);
      const auto passing = static_cast<double>(validation_.negatives.size());
      const bool useful = validation_.negatives.size() < negatives_before;
      if (!useful && !stages.empty()) break;

      KeepThoseThatPass(stage, training_.negatives);
      stage.level = -std::log((passing + 0.5) / (negatives_at_start + 0.5));
      stages.push_back(std::move(stage));
      more = useful && passing > plan_.target_false_positives * negatives_at_start &&
             !training_.negatives.empty() && stumps_ < plan_.max_stumps;
    }
    return std::make_shared<const model::Cascade>(std::move(stages), vocabulary_.features,
                                                  plan_.sought);
  }

 private:
  [[nodiscard]] Pool PoolOf(std::span<const Row> rows) const {
    return {RowsOfClass(data_, rows, seeks_spam_), RowsOfClass(data_, rows, !seeks_spam_)};
  }

  // All positives, and an even spread of the negatives.
  [[nodiscard]] std::vector<Row> Resample(const Pool& pool, std::size_t most_negatives) const {
    std::vector<Row> rows = pool.positives;
    const std::size_t count = std::min(pool.negatives.size(), most_negatives);
    for (std::size_t at = 0; at < count; ++at) {
      rows.push_back(pool.negatives[at * pool.negatives.size() / count]);
    }
    return rows;
  }

  // A booster's trees score spam high, and a stage's the class it seeks.
  [[nodiscard]] model::Tree Oriented(model::Tree tree) const {
    if (!seeks_spam_) tree.Scale(-1);
    return tree;
  }

  [[nodiscard]] StageSearch SearchOn(const Examples& validation) const {
    std::vector<bool> positive(validation.size());
    for (std::size_t at = 0; at < positive.size(); ++at) {
      positive[at] = validation.spam(at) == seeks_spam_;
    }
    return {std::move(positive), plan_.detection_rate};
  }

  model::Stage LearnStage() {
    const std::vector<Row> rows =
        Resample(training_, std::max(plan_.most_negatives, training_.positives.size()));
    const Examples training(data_, rows, vocabulary_);
    const Examples validation(data_, Resample(validation_, SIZE_MAX), vocabulary_);
    Booster booster(training,
                    StratifiedCosts(Cost::Shape::kExponential, 1 / HamPerSpam(data_, rows)));
    StageSearch search = SearchOn(validation);
    // Every removal sets a new record for some size, so this ends.
    while (search.standing().false_positives > plan_.stage_false_positives &&
           booster.trees().size() < plan_.most_trees_per_stage &&
           booster.AddTree(plan_.depth, plan_.max_stumps - stumps_)) {
      search.Add(validation.Outputs(Oriented(booster.trees().back())));
      if (!plan_.backtrack) continue;
      while (const auto dropped = search.Backtrack()) booster.RemoveTree(*dropped);
    }
    stumps_ += booster.stump_count();
    model::Stage stage{{}, search.standing().threshold};
    for (const model::Tree& tree : booster.trees()) stage.trees.push_back(Oriented(tree));
    return stage;
  }

  void KeepThoseThatPass(const model::Stage& stage, std::vector<Row>& rows) const {
    const model::Cascade alone({stage}, vocabulary_.features);
    std::erase_if(rows, [&](Row row) { return !alone.Run(data_.FeaturesOf(row)).passed_all; });
  }

  const Dataset& data_;
  const CascadePlan& plan_;
  bool seeks_spam_;
  Vocabulary vocabulary_;
  Pool training_;
  Pool validation_;
  std::size_t stumps_ = 0;
};

}  // namespace

std::shared_ptr<const model::Cascade> FitCascade(const Dataset& data, std::span<const Row> training,
                                                 std::span<const Row> validation,
                                                 const CascadePlan& plan) {
  return CascadeLearner(data, training, validation, plan).Learn();
}

std::shared_ptr<const model::Cascade> FitCascade(const Dataset& data, std::span<const Row> rows,
                                                 const CascadePlan& plan) {
  constexpr std::size_t kValidateEvery = 4;
  std::vector<Row> training;
  std::vector<Row> validation;
  for (const bool spam : {false, true}) {
    const std::vector<Row> of_class = RowsOfClass(data, rows, spam);
    for (std::size_t at = 0; at < of_class.size(); ++at) {
      const bool validates = at % kValidateEvery == 0;
      if (validates) validation.push_back(of_class[at]);
      // A class with a handful of rows can spare none.
      if (!validates || of_class.size() < kValidateEvery) training.push_back(of_class[at]);
    }
  }
  return FitCascade(data, training, validation, plan);
}

}  // namespace hamsafe::trainer::boosting
