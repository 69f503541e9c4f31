// hamsafe tokens: the features of a message, as the filter sees them.
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "milter/options.h"
#include "model/printable.h"

namespace hamsafe::cli {
namespace {

void PrintTokens(std::string_view name, const tokenizer::Message& message) {
  for (std::size_t i = 0; i < message.features.size(); ++i) {
    PrintLine("{}\t{}", NameOf(tokenizer::KindOf(message.features[i])),
              model::Printable(message.texts[i]));
  }
  for (const std::string_view limit : message.limits) {
    Note("{} is past the limit '{}'", model::Printable(name), limit);
  }
}

int RunTokens(const Arguments& arguments) {
  tokenizer::Options options = milter::TokenizerOptions(SettingsFor(arguments));
  options.keep_texts = true;
  return ForEachMessage(arguments.Paths(), options, PrintTokens);
}

}  // namespace

Verb TokensVerb() {
  return {
      "tokens", "Print the kind and text of each feature of a message", {kPathsFlag}, RunTokens};
}

}  // namespace hamsafe::cli
