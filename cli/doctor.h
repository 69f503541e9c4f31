// cli/doctor.h: the checks of `hamsafe doctor`. They change nothing, and each prints its findings
// and carries on, so that one run shows all that is wrong.
#pragma once
#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "conf/settings.h"

namespace hamsafe::cli {

class Findings {
 public:
  static void Pass(std::string_view subject, std::string_view what);
  // Worth a look, but it may be meant.
  static void Warn(std::string_view subject, std::string_view what, std::string_view fix);
  void Fail(std::string_view subject, std::string_view what, std::string_view fix);
  [[nodiscard]] int failures() const { return failures_; }

 private:
  int failures_ = 0;
};

// Whether access(2) with `mode` would succeed for the user. Nothing if there is no such user, or
// if this process is neither root nor that user.
std::optional<bool> UserCanAccess(const std::string& user, const std::filesystem::path& path,
                                  int mode);

// doctor_files.cc: the user, the model, the feedback, and who may read them.
void CheckFiles(const conf::Settings& settings, Findings& findings);
// doctor_daemon.cc: the sockets, and GTUBE through each.
void CheckDaemon(const conf::Settings& settings, Findings& findings);

struct MtaFiles {
  std::optional<std::string> postfix_folder;
  std::optional<std::string> sendmail_file;
};
// doctor_mta.cc: the milter lines of Postfix and Sendmail.
void CheckMta(const conf::Settings& settings, const MtaFiles& files, Findings& findings);

}  // namespace hamsafe::cli
