// milter/daemon.h: `hamsafe serve`.
#pragma once
#include "milter/reloader.h"

namespace hamsafe::milter {

// Serves until SIGTERM or SIGINT. Throws if it cannot start; a missing model does not stop it.
// Its threads outlive the call, since libmilter's cannot be stopped promptly: when it returns,
// leave with std::_Exit.
void Serve(const SettingsSource& source);

}  // namespace hamsafe::milter
