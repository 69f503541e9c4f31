// tokenizer/header/sender.h: the address in a From field, and where else its domain appears.
#pragma once
#include <string>
#include <string_view>

#include "tokenizer/feature_set.h"

namespace hamsafe::tokenizer {

// In lower case. Empty unless the field holds exactly one address.
std::string SoleAddress(std::string_view value);

// Shops and newsletters read like spam, but they link to, send from and sign with their own
// domain. Call it when all other features are in.
void AddSenderAgreement(FeatureSet& features);

}  // namespace hamsafe::tokenizer
