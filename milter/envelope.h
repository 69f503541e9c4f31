// milter/envelope.h: what the MTA knows about a message besides its bytes. Stored mail has none of
// it, and every field may be empty.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/network.h"

namespace hamsafe::milter {

struct Envelope {
  bool authenticated = false;  // The sender logged in.
  std::optional<tokenizer::IpAddress> client;
  std::string sender;  // Addresses are as BareAddress gives them.
  std::vector<std::string> recipients;
};

// In lower case, without angle brackets, blanks around it, a source route or a final dot.
std::string BareAddress(std::string_view address);
// What follows the last @; empty if there is none.
std::string_view DomainOf(std::string_view address);
// "example.org" for "mail.example.org"; empty for "org".
std::string_view ParentOf(std::string_view domain);
// `text` without the characters of `junk` at either end.
std::string_view WithoutOuter(std::string_view text, std::string_view junk);

}  // namespace hamsafe::milter
