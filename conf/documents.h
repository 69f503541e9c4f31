// conf/documents.h: finds what YAML::Load would pass over in silence.
#pragma once
#include <optional>
#include <string>

namespace hamsafe::conf {

// Where text follows the first document, if any does. Throws YAML::Exception.
std::optional<int> LineAfterFirstDocument(const std::string& yaml);

}  // namespace hamsafe::conf
