// feedback/tally.h: how much mail the daemon passed as good on each day, so that `status` can set
// rescued messages against it. Safe from many processes at once. Failures throw Error.
#pragma once
#include <cstdint>

#include "feedback/store.h"

namespace hamsafe::feedback {

inline constexpr int kTallyDays = 30;

// Adds to today's count. It writes a file, so call it seldom and not from a milter callback.
// It never waits for the lock. Returns false if the store is busy, missing or another user's: keep
// the count for the next call.
bool AddToTally(const Options& options, std::uint64_t passed);
// The sum over the last kTallyDays.
std::uint64_t ReadTally(const Options& options);

}  // namespace hamsafe::feedback
