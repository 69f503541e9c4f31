#include "tokenizer/header/sender.h"

#include <mimetic/rfc822/mailbox.h>

#include <array>
#include <exception>

#include "tokenizer/hosts.h"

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

void AddSenderAgreement(FeatureSet& features) {
  struct Place {
    std::string_view name;
    Kind kind;
    std::string_view label;
  };
  constexpr auto kPlaces = std::to_array<Place>({
      {" link", Kind::kLink, ""},
      {" relay", Kind::kRelay, ""},
      {" message-id", Kind::kHeader, "message-id:@"},
      {" reply-to", Kind::kHeader, "reply-to:@"},
      {" to", Kind::kHeader, "to:@"},
      {" signature", Kind::kHeader, "dkim-signature:"},
  });
  const std::string& from = features.message().from;
  if (from.empty()) return;
  const std::string host = from.substr(from.find('@') + 1);
  const std::string_view domain = RegistrableDomain(host);
  std::string places;
  for (const Place& place : kPlaces) {
    const bool agrees = features.Has(place.kind, place.label, domain);
    features.Add(place.kind, agrees ? "from's domain is in" : "from's domain is not in",
                 place.name);
    if (agrees) places += place.name;
  }
  if (features.Has(Kind::kStructure, "type:", "text/html")) places += " (html)";
  features.Add(Kind::kRelay, "from's domain is in just:", places);
}

}  // namespace hamsafe::tokenizer
