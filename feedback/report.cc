#include "feedback/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>
#include <unordered_map>

#include "feedback/account.h"

namespace hamsafe::feedback {
namespace {

constexpr std::string_view kTaggedMark = ",T";
constexpr std::string_view kAccountMark = ",A=";
constexpr std::string_view kSeenFlags = ":2,S";

bool TakeMark(std::string_view& text, std::string_view mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(mark.size());
  return true;
}

template <typename T>
bool TakeNumber(std::string_view& text, T& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

}  // namespace

std::string_view NameOf(Label label) { return label == Label::kSpam ? "spam" : "ham"; }

bool IsEarlier(const Report& a, const Report& b) {
  return std::tie(a.time, a.nanoseconds) < std::tie(b.time, b.nanoseconds);
}

bool Overrules(const Report& later, const Report& earlier) {
  return later.identity == earlier.identity && later.label != earlier.label &&
         IsEarlier(earlier, later);
}

std::string FileNameOf(const Report& report) {
  return fmt::format("{}.{:09}.{:016x}{}{}{}{}", report.time, report.nanoseconds, report.identity,
                     report.was_tagged ? kTaggedMark : "",
                     report.account.empty() ? "" : kAccountMark, EscapeAccount(report.account),
                     kSeenFlags);
}

std::optional<Report> ParseFileName(std::string_view name, Label label) {
  Report report;
  report.label = label;
  std::string_view rest = name.substr(0, name.find(':'));
  if (!TakeNumber(rest, report.time) || !TakeMark(rest, ".") ||
      !TakeNumber(rest, report.nanoseconds) || !TakeMark(rest, ".") ||
      !TakeNumber(rest, report.identity, 16)) {
    return std::nullopt;
  }
  report.was_tagged = TakeMark(rest, kTaggedMark);
  if (TakeMark(rest, kAccountMark)) report.account = UnescapeAccount(rest);
  if (FileNameOf(report) != name) return std::nullopt;
  return report;
}

std::vector<Report> WithoutOverruled(std::vector<Report> reports) {
  std::unordered_map<std::uint64_t, Report> rulings;
  for (const Report& report : reports) {
    if (report.account.empty()) rulings[report.identity] = report;
  }
  std::erase_if(reports, [&](const Report& report) {
    const auto ruling = rulings.find(report.identity);
    return ruling != rulings.end() && Overrules(ruling->second, report);
  });
  return reports;
}

}  // namespace hamsafe::feedback
