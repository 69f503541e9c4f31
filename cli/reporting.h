// cli/reporting.h: what `learn` and `forget` share.
#pragma once
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/verb.h"
#include "feedback/store.h"

namespace hamsafe::cli {

inline constexpr Flag kAccountFlag = {"--account", Takes::kOne, "NAME",
                                      "Speak for this mail account, not for the whole site"};
inline constexpr Flag kUnwrapFlag = {"--unwrap", Takes::kNothing, "",
                                     "Take the messages that were forwarded as attachments"};

// Empty for the administrator. Throws Error if the flag is given without a name.
std::string AccountOf(const Arguments& arguments);

struct NamedMessage {
  std::string name;  // Safe to print.
  std::string bytes;
};

// Hands over the messages of the PATH arguments in batches, so that the store is never locked
// while input is awaited, nor for long. Notes each file that is skipped, and returns the exit
// code: EX_DATAERR if there was one. Throws Error if there is no message at all.
int ForEachBatch(const Arguments& arguments,
                 const std::function<void(const std::vector<NamedMessage>&)>& handle);

}  // namespace hamsafe::cli
