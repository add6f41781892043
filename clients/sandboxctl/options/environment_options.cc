#include "clients/sandboxctl/options/environment_options.h"

#include <cstdlib>

namespace sandboxd::cli {

void EnvironmentOptions::add_to(std::vector<Option>& options) {
  const std::string group = "Environment";
  options.push_back({"--env",
                     &variables_,
                     "NAME[=VALUE]",
                     "A variable of process.env; NAME alone passes yours on",
                     {},
                     group});
  options.push_back({"--time-zone", &time_zone_, "ZONE", "Such as Europe/Berlin; default UTC", {}, group});
  options.push_back({"--locale", &locale_, "TAG", "Such as de-DE; default en-US", {}, group});
  options.push_back(
      {"--network", &network_, "NAME", "One of the daemon's networks, for fetch; default none", {}, group});
}

Result<JsonObject> EnvironmentOptions::parse() const {
  JsonObject env;
  for (const std::string& variable : variables_) {
    const std::size_t equals = variable.find('=');
    const char* value = equals == std::string::npos ? std::getenv(variable.c_str()) : &variable[equals + 1];
    if (value == nullptr) return failure("--env: {0} is not set here; write {0}=VALUE", variable);
    env.add(variable.substr(0, equals), value);
  }
  JsonObject params;
  if (!variables_.empty()) params.add("env", env);
  return params.add_present("timeZone", time_zone_)
      .add_present("locale", locale_)
      .add_present("network", network_);
}

}  // namespace sandboxd::cli
