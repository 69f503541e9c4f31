// tokenizer/header/relays.h: features of the hosts that handled a message. The site's own hops come
// first and yield none. Of the border hop only the client counts, since a milter knows no more.
#pragma once
#include <string_view>

#include "tokenizer/feature_set.h"

namespace hamsafe::tokenizer {

class Relays {
 public:
  Relays(FeatureSet& features, const Options& options) : features_(features), options_(options) {}

  void BeginMessage(const Client& client);
  // Takes the Received lines from the top.
  void AddReceived(std::string_view value);
  void EndMessage();

 private:
  [[nodiscard]] bool IsOwn(const Client& client) const;
  void AddClient(const Client& client);

  FeatureSet& features_;
  const Options& options_;
  std::size_t outside_hops_ = 0;
};

}  // namespace hamsafe::tokenizer
