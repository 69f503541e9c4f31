// hamsafe check: one line for each message, with its name, verdict and score.
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "milter/filter.h"
#include "milter/options.h"
#include "model/printable.h"

namespace hamsafe::cli {
namespace {

int RunCheck(const Arguments& arguments) {
  const conf::Settings settings = SettingsFor(arguments);
  const milter::Filter filter = milter::Filter::Load(settings, WriteNote);
  const milter::Envelope envelope = EnvelopeFor(arguments);
  const auto check = [&](std::string_view name, const tokenizer::Message& message) {
    const milter::Decision decision = filter.Judge(message, envelope);
    PrintLine("{}\t{}\t{}", model::Printable(name), NameOf(decision.verdict), decision.points);
  };
  return ForEachMessage(arguments.Paths(), milter::TokenizerOptions(settings), check);
}

}  // namespace

Verb CheckVerb() {
  return {"check",
          "Print each message's name, verdict and score",
          {kPathsFlag, kModelFlag, kRecipientFlag},
          RunCheck};
}

}  // namespace hamsafe::cli
