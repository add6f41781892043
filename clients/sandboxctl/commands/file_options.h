#pragma once

#include "clients/sandboxctl/options/command.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

// --file, --collect and --collect-into.
class FileOptions {
 public:
  void add_to(std::vector<Option>& options);

  // Gives params of `execute`, and adds to `settings` what a private daemon needs in order to accept them.
  Result<JsonObject> read(std::vector<std::string>& settings) const;

  // Saves the files of an outcome, and warns of each path that gave none.
  Attempt<> save(std::string_view outcome_json) const;

 private:
  Result<> check_destination() const;

  std::vector<std::string> files_;
  std::vector<std::string> collect_;
  std::optional<std::string> folder_;
};

}  // namespace sandboxd::cli
