// milter/spamd_server.h: serves the spamd protocol, for Exim and spamc, within the limits that the
// settings give. A request that cannot be served gets an error, on which clients pass the mail on.
#pragma once
#include "milter/listener.h"
#include "milter/service.h"

namespace hamsafe::milter {

// Returns at once. Both arguments must last as long as the process.
void StartSpamd(Service& service, const Listener& listener);

}  // namespace hamsafe::milter
