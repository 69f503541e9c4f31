// trainer/corpus/evidence.h: from every label that folders and reports give, to one label and one
// weight for each message. Pure functions. docs/training.md gives the rules for administrators.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "trainer/corpus/scan.h"

namespace hamsafe::trainer {

// Where copies of a message disagree, the highest standing decides.
enum class Standing : std::uint8_t {
  kSurplusReport,  // Past an account's allowance of corrections.
  kFolder,         // In Junk, this may be no more than the filter's own verdict.
  kAccountReport,
  kAdministratorReport,
};

inline constexpr float kCorrectionWeight = 3;

// One copy of a message, and what its place says about it.
struct Evidence {
  Digest digest;
  std::size_t message = 0;  // Its number in the DatasetBuilder.
  bool spam = false;
  Standing standing = Standing::kFolder;
  std::string account;     // Empty for the administrator's folders and reports.
  std::size_t folder = 0;  // Tells folders apart.
  float weight = 1;
};

// Lowers all but each account's newest reports to kSurplusReport. Reports are oldest first.
void LimitCorrections(std::vector<Evidence>& evidence);

struct Conflict {
  std::string ham_name;
  std::string spam_name;
};

struct Merged {
  std::size_t duplicates = 0;
  std::size_t overruled = 0;  // Copies whose label gave way to one of higher standing.
  std::vector<Conflict> conflicts;
};

// Keeps one copy of each message, or none if its labels conflict. The order is kept.
Merged MergeCopies(std::vector<Evidence>& evidence);

// Sets the weights, and returns the accounts that were scaled down so as not to dominate a class.
std::vector<std::string> Weigh(std::vector<Evidence>& evidence);

// Each class oldest first, and the two evenly mixed. Undated mail is spread over its class in the
// order that it has in its folder.
void SortByAge(std::vector<Evidence>& evidence);

}  // namespace hamsafe::trainer
