// feedback/index.h: the reports with their fingerprints, as one file. It is all that the daemon
// reads of the store. It holds no text, and can always be made again from the Maildirs.
#pragma once
#include <vector>

#include "feedback/folder.h"
#include "feedback/report.h"
#include "model/near_copy.h"

namespace hamsafe::feedback {

inline constexpr const char* kIndexName = "index";

struct IndexEntry {
  model::Fingerprint fingerprint;
  Report report;
};

// By rising word count. Empty if there is no index. Throws Error: EX_DATAERR if it is damaged or
// holds another release's fingerprints.
std::vector<IndexEntry> ReadIndex(const Folder& store);
// The caller holds the store's lock. With no entries, the file is removed.
void WriteIndex(const Folder& store, std::vector<IndexEntry> entries);

}  // namespace hamsafe::feedback
