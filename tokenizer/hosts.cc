#include "tokenizer/hosts.h"

#include <libpsl.h>

namespace hamsafe::tokenizer {

std::string LeadingHost(std::string_view text) {
  text = text.substr(0, kLongestHost);
  text = text.substr(0, SkipWhile(text, 0, IsHostByte));
  while (text.ends_with('.')) text.remove_suffix(1);
  return Lowered(text);
}

std::string_view RegistrableDomain(const std::string& host) {
  if (host.find('.') == host.rfind('.')) return host;
  // The built-in list, so that every machine with this program gives the same features.
  const char* domain = psl_registrable_domain(psl_builtin(), host.c_str());
  return domain == nullptr ? std::string_view(host) : domain;
}

void AddHost(FeatureSet& features, Kind kind, std::string_view label, const std::string& host) {
  if (host.empty() || !features.Add(kind, label, host)) return;
  const std::size_t dot = host.rfind('.');
  if (IsDigit(host.back()) && IsDigit(host.front())) {
    features.Add(kind, label, "(numeric)");
  } else if (dot == std::string::npos) {
    features.Add(kind, label, "(no dot)");
  } else {
    features.Add(kind, label, RegistrableDomain(host));
    features.Add(kind, label, std::string_view(host).substr(dot));
  }
}

}  // namespace hamsafe::tokenizer
