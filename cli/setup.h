// cli/setup.h: what most verbs do first.
#pragma once
#include "cli/verb.h"
#include "conf/settings.h"

namespace hamsafe::cli {

// The settings file that -c names, or the default one, with --model applied.
conf::Settings SettingsFor(const Arguments& arguments);

}  // namespace hamsafe::cli
