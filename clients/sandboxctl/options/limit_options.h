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

// --timeout, --memory and the like: an option for each limit.
class LimitOptions {
 public:
  // Whether the command's jobs can have tools, and so the limits on them.
  enum class Tools : std::uint8_t { Excluded, Included };

  explicit LimitOptions(Tools tools = Tools::Excluded) : tools_(tools) {}

  void add_to(std::vector<Option>& options);
  // For a limit that the command line leaves out, by its configuration key.
  void set_default(std::string_view key, std::string_view value) {
    if (!written_[key]) written_[key] = value;
  }
  Result<ChosenLimits> parse() const;

 private:
  Tools tools_;
  // By the limit's configuration key.
  std::map<std::string_view, std::optional<std::string>> written_;
};

// A daemon's message names a limit as requests write it. This puts the option beside each such name.
std::string with_limit_options(std::string message,
                               LimitOptions::Tools tools = LimitOptions::Tools::Excluded);

}  // namespace sandboxd::cli
