// Linked into ThreadSanitizer builds. Debian's libtbb is not instrumented, so the sanitizer cannot
// see how it synchronises and would call every task a race. Only training uses it; the daemon's
// and the library's threads are their own, and stay checked.
#include <tbb/global_control.h>

namespace {

const tbb::global_control kOneThread(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace
