// cli/messages.h: what the verbs that judge stored mail share.
#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/verb.h"
#include "milter/envelope.h"
#include "tokenizer/tokenizer.h"

namespace hamsafe::cli {

inline constexpr Flag kRecipientFlag = {"--recipient", Takes::kOne, "ADDRESS",
                                        "Apply this recipient's target and reports"};
milter::Envelope EnvelopeFor(const Arguments& arguments);

using MessageHandler = std::function<void(std::string_view name, const tokenizer::Message&)>;

// Tokenizes every message, and notes each file that is skipped. A path that gives no message for
// a fault does not stop the others. Returns the exit code: 0, or that of the last such fault.
int ForEachMessage(const std::vector<std::string>& paths, const tokenizer::Options& options,
                   const MessageHandler& handle);

}  // namespace hamsafe::cli
