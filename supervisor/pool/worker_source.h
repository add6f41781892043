#pragma once

#include <map>
#include <string>

#include "supervisor/io/event_loop.h"
#include "supervisor/model/outcome.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// Where jobs get their workers.
class WorkerSource {
 public:
  enum class Supply : std::uint8_t {
    NoSuchProfile,
    // trouble() says why.
    Down,
    // Its template is not ready yet.
    Starting,
    // Workers are a fork away.
    Forking,
    Warm,
  };

  // For each profile and kind, how many jobs lack only such a worker.
  using Demand = std::map<std::pair<std::string, WorkerKind>, std::int64_t>;

  virtual Supply supply(std::string_view profile, WorkerKind kind) const = 0;
  // A worker that was taken before this has an older template, or older settings.
  virtual Clock::time_point renewed_at(std::string_view profile) const = 0;
  virtual bool is_any_down() const = 0;
  // The outcome of a job whose profile is missing or down.
  virtual Error trouble(std::string_view profile) const = 0;

  // The profile's supply must be Warm.
  virtual Lease take(std::string_view profile, WorkerKind kind) = 0;
  virtual void set_demand(const Demand& demand) = 0;

 protected:
  ~WorkerSource() = default;
};

}  // namespace sandboxd
