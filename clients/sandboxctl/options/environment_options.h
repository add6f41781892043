#pragma once

#include "clients/sandboxctl/options/command.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

// --env, --time-zone, --locale and --network.
class EnvironmentOptions {
 public:
  void add_to(std::vector<Option>& options);
  // Params of `execute`, `session.open` or `describe`.
  Result<JsonObject> parse() const;

 private:
  std::vector<std::string> variables_;
  std::optional<std::string> time_zone_;
  std::optional<std::string> locale_;
  std::optional<std::string> network_;
};

}  // namespace sandboxd::cli
