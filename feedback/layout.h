// feedback/layout.h: opens and creates the store's folders. Format 1 is:
//   format              the text "1"
//   ham/, spam/         Maildirs, with one file in cur/ for each report (report.h)
//   index               index.h
//   tally               tally.h
#pragma once
#include <optional>
#include <vector>

#include "feedback/folder.h"
#include "feedback/store.h"

namespace hamsafe::feedback {

// Nothing if there is no store. Throws Error if it has a later format.
std::optional<Folder> OpenStore(const Options& options);
// Creates it if need be, and takes its lock.
Folder OpenStoreToWrite(const Options& options);

// The cur/ of a label's Maildir.
std::optional<Folder> OpenShelf(const Folder& store, Label label);
Folder MakeShelf(const Folder& store, Label label);
std::vector<Report> ReportsOn(const Folder& shelf, Label label);

}  // namespace hamsafe::feedback
