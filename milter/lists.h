// milter/lists.h: the allow and block lists. Immutable, so any number of threads may use one.
// A pattern that fails at match time counts as not matching, and is named in `failed_pattern`.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "conf/settings.h"
#include "milter/envelope.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::milter {

class Lists {
 public:
  explicit Lists(const conf::Settings& settings);

  // Goes only by what a sender cannot forge.
  bool Allows(const tokenizer::Message& message, const Envelope& envelope,
              std::string& failed_pattern) const;
  bool Blocks(const tokenizer::Message& message, const Envelope& envelope,
              std::string& failed_pattern) const;

 private:
  class List;
  std::shared_ptr<const List> allow_;  // Null if empty.
  std::shared_ptr<const List> block_;
  std::string authserv_id_;
  std::vector<tokenizer::Network> relays_;
};

}  // namespace hamsafe::milter
