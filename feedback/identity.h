// feedback/identity.h: what the store reads from a message's raw bytes. It does not use the
// features, because the identity is in file names and must never change between releases.
#pragma once
#include <cstdint>
#include <string_view>

namespace hamsafe::feedback {

// The same for every copy of a message, whatever its line ends and whatever headers or subject
// tag delivery added: a hash of Message-ID (else Subject), From, Date and the body.
std::uint64_t IdentityOf(std::string_view message);

// Whether the header holds a filter's verdict of spam.
bool BearsSpamVerdict(std::string_view message);

}  // namespace hamsafe::feedback
