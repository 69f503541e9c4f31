#include "cli/messages.h"

#include "cli/output.h"
#include "model/error.h"
#include "model/printable.h"
#include "trainer/mail/reader.h"

namespace hamsafe::cli {

milter::Envelope EnvelopeFor(const Arguments& arguments) {
  milter::Envelope envelope;
  if (const auto recipient = arguments.Value(kRecipientFlag.name)) {
    envelope.recipients.push_back(milter::BareAddress(*recipient));
  }
  return envelope;
}

int ForEachMessage(const std::vector<std::string>& paths, const tokenizer::Options& options,
                   const MessageHandler& handle) {
  tokenizer::Tokenizer tokenizer(options);
  int exit_code = EX_OK;
  for (const std::string& path : paths) {
    bool any_read = false;
    bool any_skipped = false;
    const auto on_mail = [&](const trainer::Mail& mail) {
      any_read = true;
      handle(mail.name, tokenizer.Tokenize(mail.bytes));
    };
    const auto on_skip = [&](const trainer::Skipped& skipped) {
      any_skipped = true;
      Note("skipped {}: {}", model::Printable(skipped.name), skipped.reason);
    };
    try {
      trainer::ReadMail(path, on_mail, on_skip);
      if (any_skipped && !any_read) exit_code = EX_DATAERR;
      if (!any_skipped && !any_read) Note("{} holds no messages", model::Printable(path));
    } catch (const Error& error) {
      if (any_read) throw;
      WriteNote(model::Printable(error.what()));
      exit_code = error.exit_code();
    }
  }
  return exit_code;
}

}  // namespace hamsafe::cli
