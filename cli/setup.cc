#include "cli/setup.h"

namespace hamsafe::cli {

conf::Settings SettingsFor(const Arguments& arguments) {
  conf::Settings settings = conf::LoadSettings(arguments.Value(kConfigFlag.name).value_or(""));
  if (const auto model = arguments.Value(kModelFlag.name)) settings.model = *model;
  return settings;
}

}  // namespace hamsafe::cli
