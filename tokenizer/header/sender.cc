#include "tokenizer/header/sender.h"

#include <mimetic/rfc822/mailbox.h>

#include <exception>

#include "tokenizer/ascii.h"

namespace hamsafe::tokenizer {
namespace {

constexpr std::size_t kLongestFrom = 1'000;

// mimetic misreads display names and comments that hold "@", "<" or ",", so they go first.
std::string WithoutQuotesAndComments(std::string_view value) {
  std::string bare;
  bool quoted = false;
  int depth = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if (c == '\\') {
      ++at;
    } else if (c == '"' && depth == 0) {
      quoted = !quoted;
    } else if (!quoted && (c == '(' || depth > 0)) {
      depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
    } else if (!quoted) {
      bare += ToLower(c);
    }
  }
  return bare;
}

}  // namespace

std::string SoleAddress(std::string_view value) {
  if (value.size() > kLongestFrom) return "";
  const std::string bare(Trimmed(WithoutQuotesAndComments(value)));
  if (std::ranges::count(bare, '@') != 1) return "";
  try {
    const mimetic::Mailbox mailbox(bare);
    const std::string local(Trimmed(mailbox.mailbox(0)));
    const std::string domain(Trimmed(mailbox.domain(0)));
    return local.empty() || domain.empty() || domain.find_first_of(" <>,") != std::string::npos
               ? ""
               : local + '@' + domain;
  } catch (const std::exception&) {
    return "";  // mimetic throws on some malformed addresses.
  }
}

}  // namespace hamsafe::tokenizer
