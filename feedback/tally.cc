// The file has one line for each day: its number since 1970, and the count.
#include "feedback/tally.h"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "feedback/layout.h"

namespace hamsafe::feedback {
namespace {

constexpr const char* kTallyName = "tally";

std::int64_t Today() { return DaysAgo(0) / kSecondsPerDay; }

std::map<std::int64_t, std::uint64_t> RecentDays(const Folder& store) {
  std::istringstream lines(store.Read(kTallyName).value_or(""));
  std::map<std::int64_t, std::uint64_t> days;
  std::int64_t day = 0;
  std::uint64_t passed = 0;
  while (lines >> day >> passed) {
    if (day >= Today() - kTallyDays) days[day] = passed;
  }
  return days;
}

}  // namespace

bool AddToTally(const Options& options, std::uint64_t passed) {
  const std::optional<Folder> store = OpenStore(options);
  if (!store || !store->MayChange() || !store->TryLock()) return false;
  std::map<std::int64_t, std::uint64_t> days = RecentDays(*store);
  days[Today()] += passed;
  std::string text;
  for (const auto& [day, count] : days) text += fmt::format("{} {}\n", day, count);
  store->Write(text, 0640, *store, kTallyName);
  return true;
}

std::uint64_t ReadTally(const Options& options) {
  const std::optional<Folder> store = OpenStore(options);
  if (!store) return 0;
  std::uint64_t sum = 0;
  for (const auto& [day, count] : RecentDays(*store)) sum += count;
  return sum;
}

}  // namespace hamsafe::feedback
