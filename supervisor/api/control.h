#pragma once

#include <functional>

#include "ipc/json/writer.h"
#include "policy/config/load.h"
#include "supervisor/model/caller.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// What handlers may ask of the daemon as a whole.
class Control {
 public:
  // The result of the method `status`.
  virtual JsonObject status(const Caller& reader) const = 0;
  virtual const ConfigSource& config_source() const = 0;

  // The keys that have changed, but keep their old value until the next start.
  using ConfigResult = std::expected<std::vector<std::string>, Error>;
  using ConfigDone = std::function<void(const ConfigResult&)>;
  virtual void reload(ConfigDone done) = 0;
  // Reads the file and tries its profiles as a reload does, and changes nothing.
  virtual void check_config(ConfigDone done) = 0;
  // Refuses new jobs and keeps running. `done` is told whether the last job ended before resume() was called.
  virtual void drain(std::function<void(bool)> done) = 0;
  // False if the daemon is stopping.
  virtual bool resume() = 0;

 protected:
  ~Control() = default;
};

}  // namespace sandboxd
