// feedback/account.h: the names of the accounts that report, and whose mail is theirs.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::feedback {

// The name in lower case. Throws Error if it is too long to store.
std::string CanonicalAccount(std::string_view name);

// Whether mail for an envelope recipient goes to a canonical account, going by the names alone.
// Letter case, angle brackets and a "+detail" play no part, and an account without a domain
// receives at every domain.
bool Receives(std::string_view account, std::string_view recipient);

// The name as part of a file name, and back.
std::string EscapeAccount(std::string_view account);
std::string UnescapeAccount(std::string_view escaped);

}  // namespace hamsafe::feedback
