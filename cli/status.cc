// hamsafe status: the model, the targets and the feedback that are in force.
#include <fmt/chrono.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>

#include "cli/output.h"
#include "cli/setup.h"
#include "cli/targets.h"
#include "feedback/matcher.h"
#include "feedback/summary.h"
#include "feedback/tally.h"
#include "milter/options.h"
#include "model/model_file.h"

namespace hamsafe::cli {
namespace {

std::string CalendarDay(std::int64_t time) {
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(static_cast<std::time_t>(time)));
}

void ShowModel(const model::Model& model, const conf::Settings& settings) {
  const model::Provenance& origin = model.provenance;
  const std::int64_t age = (std::time(nullptr) - origin.trained_at) / feedback::kSecondsPerDay;
  PrintRow("Model", fmt::format("{} ({}, {} stumps)", settings.model.string(), origin.algorithm,
                                model.scorer->StumpCount()));
  PrintRow("Age", fmt::format("{}, trained on {}", Counted(std::max<std::int64_t>(age, 0), "day"),
                              CalendarDay(origin.trained_at)));
  const std::string period = origin.newest_mail == 0
                                 ? ""
                                 : fmt::format(", from {} to {}", CalendarDay(origin.oldest_mail),
                                               CalendarDay(origin.newest_mail));
  PrintRow("Data", fmt::format("{} ham and {} spam{}; calibrated on {} ham", origin.ham_count,
                               origin.spam_count, period, model.calibration.ham.size()));
  if (origin.trained_at < feedback::DaysAgo(settings.stale_after_days)) {
    PrintRow("Warning", fmt::format("the model is stale (over {} days old); run hamsafe train",
                                    settings.stale_after_days));
  }
}

// The model's own time is in whole seconds; within that second, its file's time decides.
std::vector<feedback::Report> NotYetTrainedOn(std::vector<feedback::Report> reports,
                                              const model::Model& model,
                                              const std::filesystem::path& path) {
  feedback::Report training;
  training.time = model.provenance.trained_at;
  struct stat file {};
  if (stat(path.c_str(), &file) == 0) {
    training.nanoseconds = file.st_mtim.tv_sec == training.time
                               ? static_cast<std::int32_t>(file.st_mtim.tv_nsec)
                               : 999'999'999;
  }
  std::erase_if(reports, [&](const auto& report) { return feedback::IsEarlier(report, training); });
  return reports;
}

// How much good mail the tally's period would hold at the pace of the training mail.
std::uint64_t HamAtTrainingPace(const model::Provenance& origin) {
  const std::int64_t days = (origin.newest_mail - origin.oldest_mail) / feedback::kSecondsPerDay;
  return origin.ham_count * feedback::kTallyDays /
         std::max<std::int64_t>(days, feedback::kTallyDays);
}

void ShowRescues(const std::vector<feedback::Report>& reports, const model::Model& model,
                 const conf::Settings& settings) {
  const std::size_t rescued =
      feedback::CountSince(reports, feedback::DaysAgo(feedback::kTallyDays)).rescued;
  const std::string count = fmt::format("{} rescued in the last {} days",
                                        Counted(rescued, "tagged message"), feedback::kTallyDays);
  if (rescued == 0) {
    PrintRow("Rescued", count);
    return;
  }
  const std::uint64_t passed = feedback::ReadTally(milter::FeedbackOptions(settings));
  const std::uint64_t good = rescued + (passed > 0 ? passed : HamAtTrainingPace(model.provenance));
  const double rate = static_cast<double>(rescued) / static_cast<double>(good);
  PrintRow("Rescued", fmt::format("{}: {:.2f}% of {} good messages{}", count, 100 * rate, good,
                                  passed > 0 ? "" : ", going by the training mail"));
  // Against a guess at the good mail, one or two rescues show nothing.
  if (rate > settings.false_positive_target.tag && (passed > 0 || rescued > 2)) {
    PrintRow("Warning", fmt::format("rescued mail alone exceeds the {} target; run hamsafe train",
                                    conf::FormatRate(settings.false_positive_target.tag)));
  }
}

void ShowFeedback(const model::Model& model, const conf::Settings& settings) {
  const feedback::Options options = milter::FeedbackOptions(settings);
  const std::vector<feedback::Report> reports = feedback::ListReports(options);
  const feedback::Counts all = feedback::CountSince(reports);
  const feedback::Counts waiting =
      feedback::CountSince(NotYetTrainedOn(reports, model, settings.model));
  PrintRow("Feedback", fmt::format("{} spam and {} ham in {}; reports from {}", all.spam, all.ham,
                                   options.folder.string(), Counted(all.accounts, "account")));
  PrintRow("Waiting", fmt::format("{} spam and {} ham reported since the model was trained",
                                  waiting.spam, waiting.ham));
  ShowRescues(reports, model, settings);
  const std::string problem = feedback::Matcher(options, settings.model).Problem();
  if (!problem.empty()) PrintRow("Warning", "reported spam is not being tagged: " + problem);
}

int RunStatus(const Arguments& arguments) {
  const conf::Settings settings = SettingsFor(arguments);
  const model::Model model = model::LoadModel(settings.model);
  ShowModel(model, settings);
  if (settings.observe) PrintRow("Mode", "observe: verdicts are logged, and mail is not changed");
  PrintTargets(model, settings);
  try {
    ShowFeedback(model, settings);
  } catch (const Error& error) {
    PrintRow("Warning", fmt::format("the feedback is not in force: {}", error.what()));
  }
  return EX_OK;
}

}  // namespace

Verb StatusVerb() {
  return {"status", "Show the model, thresholds and feedback in force", {kModelFlag}, RunStatus};
}

}  // namespace hamsafe::cli
