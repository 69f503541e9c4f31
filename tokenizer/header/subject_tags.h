// tokenizer/header/subject_tags.h: removes the marks that spam filters put on a subject. Stored
// spam has them and arriving spam does not, so a model that learned them would miss live spam.
#pragma once
#include <string>
#include <string_view>

namespace hamsafe::tokenizer {

// `own_tag` is the site's, and may be empty.
std::string WithoutFilterTags(std::string subject, std::string_view own_tag);

}  // namespace hamsafe::tokenizer
