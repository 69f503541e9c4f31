#include "milter/envelope.h"

#include "conf/values.h"

namespace hamsafe::milter {

std::string BareAddress(std::string_view address) {
  address = WithoutOuter(address, "<> \t\r\n");
  if (address.starts_with('@')) address.remove_prefix(address.find(':') + 1);
  if (address.ends_with('.')) address.remove_suffix(1);
  return conf::Lower(address);
}

std::string_view DomainOf(std::string_view address) {
  const std::size_t at = address.rfind('@');
  return at == std::string_view::npos ? "" : address.substr(at + 1);
}

std::string_view ParentOf(std::string_view domain) {
  const std::size_t dot = domain.find('.');
  return dot == std::string_view::npos ? "" : domain.substr(dot + 1);
}

std::string_view WithoutOuter(std::string_view text, std::string_view junk) {
  const std::size_t first = text.find_first_not_of(junk);
  if (first == std::string_view::npos) return "";
  return text.substr(first, text.find_last_not_of(junk) - first + 1);
}

}  // namespace hamsafe::milter
