#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/sandboxctl/options/command.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

struct ChosenLimits {
  // The request's `limits`.
  JsonObject json;
  // The settings under which a private daemon allows them.
  std::vector<std::string> settings;
};

// --timeout, --memory and the like: an option for each limit that applies to a job without tools.
class LimitOptions {
 public:
  void add_to(std::vector<Option>& options);
  Result<ChosenLimits> parse() const;

 private:
  // By the limit's configuration key.
  std::map<std::string_view, std::optional<std::string>> written_;
};

// A daemon's message names a limit as requests write it. This puts the option beside each such name.
std::string with_limit_options(std::string message);

}  // namespace sandboxd::cli
