// hamsafe doctor: what is wrong with the set-up, and how to fix it.
#include "cli/doctor.h"

#include <grp.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/setup.h"
#include "model/files.h"
#include "model/printable.h"

namespace hamsafe::cli {
namespace {

constexpr Flag kPostfixFlag = {"--postfix", Takes::kOne, "FOLDER",
                               "Where Postfix's main.cf is, if not in its usual place"};
constexpr Flag kSendmailFlag = {"--sendmail", Takes::kOne, "FILE",
                                "Sendmail's settings, if not /etc/mail/sendmail.cf"};

void PrintFinding(std::string_view grade, std::string_view subject, std::string_view what,
                  std::string_view fix) {
  PrintLine("{:<6}{:<10}{}", grade, subject, model::Printable(what));
  if (!fix.empty()) PrintLine("{:<16}fix: {}", "", model::Printable(fix));
}

int RunDoctor(const Arguments& arguments) {
  Findings findings;
  conf::Settings settings;
  try {
    settings = SettingsFor(arguments);
  } catch (const conf::SettingsError& error) {
    findings.Fail("settings", error.what(), "correct the file, and run hamsafe doctor again");
    return EX_CONFIG;
  }
  Findings::Pass("settings",
                 settings.file.empty() ? "no file, so the defaults apply" : settings.file.string());
  CheckFiles(settings, findings);
  CheckDaemon(settings, findings);
  CheckMta(settings, {arguments.Value(kPostfixFlag.name), arguments.Value(kSendmailFlag.name)},
           findings);
  return findings.failures() == 0 ? EX_OK : EX_CONFIG;
}

}  // namespace

void Findings::Pass(std::string_view subject, std::string_view what) {
  PrintFinding("ok", subject, what, "");
}

void Findings::Warn(std::string_view subject, std::string_view what, std::string_view fix) {
  PrintFinding("warn", subject, what, fix);
}

void Findings::Fail(std::string_view subject, std::string_view what, std::string_view fix) {
  PrintFinding("FAIL", subject, what, fix);
  ++failures_;
}

std::optional<bool> UserCanAccess(const std::string& user, const std::filesystem::path& path,
                                  int mode) {
  const std::optional<model::Owner> account = model::FindOwner(user);
  if (!account) return std::nullopt;
  if (account->user == geteuid()) return access(path.c_str(), mode) == 0;
  // A child becomes the user, so that the kernel judges groups, ACLs and the folders above.
  constexpr int kCannotTell = 2;
  const pid_t child = fork();
  if (child == 0) {
    if (initgroups(user.c_str(), account->group) != 0 || setgid(account->group) != 0 ||
        setuid(account->user) != 0) {
      _exit(kCannotTell);
    }
    _exit(access(path.c_str(), mode) == 0 ? 0 : 1);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || WEXITSTATUS(status) == kCannotTell) {
    return std::nullopt;
  }
  return status == 0;
}

Verb DoctorVerb() {
  return {"doctor",
          "Check the whole set-up, and print the fix for each fault",
          {kModelFlag, kPostfixFlag, kSendmailFlag},
          RunDoctor};
}

}  // namespace hamsafe::cli
