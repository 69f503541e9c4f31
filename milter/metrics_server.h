// milter/metrics_server.h: answers Prometheus's GET /metrics, and no other HTTP.
#pragma once
#include "milter/listener.h"
#include "milter/service.h"

namespace hamsafe::milter {

// Returns at once. Both arguments must last as long as the process.
void StartMetrics(Service& service, const Listener& listener);

}  // namespace hamsafe::milter
