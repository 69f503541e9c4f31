#include "trainer/corpus/evidence.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace hamsafe::trainer {
namespace {

// An account's allowance of corrections for each label: this share of the class's folder mail.
constexpr double kCorrectionShare = 0.05;
constexpr std::size_t kSmallestAllowance = 10;
// Without a floor, a near-empty account would count for as much as a site's one real user.
constexpr double kSmallestScale = 0.1;

std::vector<std::size_t> IndicesUpTo(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void KeepInOrder(std::vector<Evidence>& evidence, const std::vector<std::size_t>& indices) {
  std::vector<Evidence> kept;
  kept.reserve(indices.size());
  for (const std::size_t index : indices) kept.push_back(std::move(evidence[index]));
  evidence = std::move(kept);
}

// Copies of one message come together, the one to keep first.
auto CopyOrderOf(const Evidence& copy) {
  return std::tuple(copy.digest.identity, -static_cast<int>(copy.standing), copy.digest.time == 0,
                    copy.digest.time, copy.digest.route, copy.message);
}

// Returns whether the first of `copies` stands.
bool TallyCopies(const std::vector<Evidence>& evidence, std::span<const std::size_t> copies,
                 Merged& merged) {
  const Evidence& first = evidence[copies[0]];
  const Evidence* rival = nullptr;
  for (const std::size_t index : copies.subspan(1)) {
    const Evidence& copy = evidence[index];
    if (copy.spam != first.spam && copy.standing == first.standing && rival == nullptr) {
      rival = &copy;
    } else {
      const bool overruled = copy.spam != first.spam && copy.standing != first.standing;
      ++(overruled ? merged.overruled : merged.duplicates);
    }
  }
  if (rival == nullptr) return true;
  merged.conflicts.push_back(
      {(first.spam ? *rival : first).digest.name, (first.spam ? first : *rival).digest.name});
  return false;
}

// Scales the class's largest account down to the weight of all the rest, and keeps the total.
std::string LimitLargestAccount(std::vector<Evidence>& evidence, bool spam) {
  std::map<std::string_view, double> by_account;
  double total = 0;
  for (const Evidence& one : evidence) {
    if (one.spam != spam) continue;
    total += one.weight;
    if (!one.account.empty()) by_account[one.account] += one.weight;
  }
  for (const auto& [account, weight] : by_account) {
    if (2 * weight <= total || weight == total) continue;
    const double scale = std::max((total - weight) / weight, kSmallestScale);
    const double lift = total / (total - weight + scale * weight);
    for (Evidence& one : evidence) {
      if (one.spam == spam)
        one.weight *= static_cast<float>(lift * (one.account == account ? scale : 1));
    }
    return std::string(account);
  }
  return {};
}

// From 0 to 1: a dated message's rank among the dated ones of its class, or an undated one's
// among those of its folder.
std::vector<double> RelativeAges(const std::vector<Evidence>& evidence) {
  std::map<std::tuple<bool, bool, std::size_t>, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    const bool dated = evidence[i].digest.time != 0;
    groups[{evidence[i].spam, dated, dated ? 0 : evidence[i].folder}].push_back(i);
  }
  std::vector<double> ages(evidence.size());
  for (auto& [key, group] : groups) {
    if (std::get<1>(key)) {
      std::sort(group.begin(), group.end(), [&](std::size_t a, std::size_t b) {
        const Digest& one = evidence[a].digest;
        const Digest& other = evidence[b].digest;
        return std::tie(one.time, one.written, one.identity) <
               std::tie(other.time, other.written, other.identity);
      });
    }
    for (std::size_t rank = 0; rank < group.size(); ++rank) {
      ages[group[rank]] = (static_cast<double>(rank) + 0.5) / static_cast<double>(group.size());
    }
  }
  return ages;
}

}  // namespace

void LimitCorrections(std::vector<Evidence>& evidence) {
  std::array<double, 2> in_folders{};
  for (const Evidence& one : evidence) {
    if (one.standing == Standing::kFolder) ++in_folders[one.spam ? 1 : 0];
  }
  std::map<std::pair<std::string_view, bool>, std::size_t> newer;
  for (const Evidence& one : evidence) {
    if (one.standing == Standing::kAccountReport) ++newer[{one.account, one.spam}];
  }
  for (Evidence& report : evidence) {
    if (report.standing != Standing::kAccountReport) continue;
    const auto share = static_cast<std::size_t>(kCorrectionShare * in_folders[report.spam ? 1 : 0]);
    if (--newer[{report.account, report.spam}] >= std::max(share, kSmallestAllowance)) {
      report.standing = Standing::kSurplusReport;
    }
  }
}

Merged MergeCopies(std::vector<Evidence>& evidence) {
  std::vector<std::size_t> order = IndicesUpTo(evidence.size());
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return CopyOrderOf(evidence[a]) < CopyOrderOf(evidence[b]);
  });
  Merged merged;
  std::vector<std::size_t> kept;
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](std::size_t index) {
      return evidence[index].digest.identity != evidence[*first].digest.identity;
    });
    if (TallyCopies(evidence, {first, end}, merged)) kept.push_back(*first);
    first = end;
  }
  std::sort(kept.begin(), kept.end());
  KeepInOrder(evidence, kept);
  return merged;
}

std::vector<std::string> Weigh(std::vector<Evidence>& evidence) {
  for (Evidence& one : evidence) {
    one.weight = one.standing > Standing::kFolder ? kCorrectionWeight : 1;
  }
  std::vector<std::string> limited;
  for (const bool spam : {false, true}) {
    std::string account = LimitLargestAccount(evidence, spam);
    if (!account.empty() && (limited.empty() || limited[0] != account)) {
      limited.push_back(std::move(account));
    }
  }
  return limited;
}

void SortByAge(std::vector<Evidence>& evidence) {
  const std::vector<double> ages = RelativeAges(evidence);
  std::vector<std::size_t> order = IndicesUpTo(evidence.size());
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(ages[a], evidence[a].spam, evidence[a].digest.identity) <
           std::tie(ages[b], evidence[b].spam, evidence[b].digest.identity);
  });
  KeepInOrder(evidence, order);
}

}  // namespace hamsafe::trainer
