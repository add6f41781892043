#pragma once

#include <optional>
#include <string>

#include "base/strings.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {

// The member `reuse` of `status` or `stats`, as a line. Nothing while no job has asked for it.
inline std::optional<std::string> show_reuse(const JsonValue& reuse) {
  if (reuse["workers"].number().value_or(0) == 0 && reuse["retired"].members().empty()) return std::nullopt;
  return text("{} of {} workers ({} idle); {} jobs in a rewound one", reuse["workers"].str(),
              reuse["maxWorkers"].str(), reuse["idle"].str(), reuse["reusedJobs"].str());
}

}  // namespace sandboxd::cli
