#include "supervisor/model/environment.h"

namespace sandboxd {

void Environment::inherit(const Environment& defaults) {
  variables.insert(defaults.variables.begin(), defaults.variables.end());
  if (!time_zone) time_zone = defaults.time_zone;
  if (!locale) locale = defaults.locale;
  if (!network) network = defaults.network;
}

void Environment::add_to(JsonObject& options) const {
  JsonObject env;
  for (const auto& [name, value] : variables) env.add(name, value);
  if (!variables.empty()) options.add("env", env);
  options.add_present("timeZone", time_zone).add_present("locale", locale);
}

}  // namespace sandboxd
