// feedback/matcher.h: what the reports say about a message that has just arrived. A Matcher is a
// snapshot of the store, and any number of threads may use one. With no reports it costs one
// failed open(2), and nothing per message.
#pragma once
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "feedback/store.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::feedback {

class Matcher {
 public:
  // Knows no reports.
  Matcher() = default;
  // `model` is the model's path, beside which the known ham lies. Throws Error if the reports
  // cannot be read: say so, and carry on without them.
  Matcher(const Options& options, const std::filesystem::path& model);

  // kHam: let it pass. kSpam: tag it, never reject it for that. `recipients` are the envelope's,
  // with or without angle brackets. Reports of too few accounts to act on the whole site count
  // only if every recipient is one of those accounts. Never throws Error.
  [[nodiscard]] std::optional<Label> Match(const tokenizer::Message& message,
                                           std::span<const std::string> recipients = {}) const;

  // Why reports of spam are not being applied (the known ham is unreadable), or else empty.
  // The known ham is read when a message first matches such a report, or by this call.
  [[nodiscard]] std::string Problem() const;
  // The reports of that label that it holds.
  [[nodiscard]] std::size_t Count(Label label) const;

 private:
  class Snapshot;
  std::shared_ptr<const Snapshot> snapshot_;
};

// The files that a Matcher depends on, which are replaced by renaming. A daemon makes a new
// Matcher when stat(2) shows a change in this one or in model::KnownHamPath.
std::filesystem::path IndexPath(const std::filesystem::path& folder);

}  // namespace hamsafe::feedback
