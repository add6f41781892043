#pragma once

#include <optional>
#include <string>

#include "ipc/frames.h"
#include "ipc/json/writer.h"

namespace sandboxd {

// What a script logged, kept in the supervisor so that it outlives the worker.
class JobLog {
 public:
  explicit JobLog(std::int64_t max_bytes) : budget_(max_bytes) {}

  // Gives the entry as a JSON object, cut to fit; nothing if none of it fits.
  std::optional<JsonObject> add(EntryLevel level, std::string_view kind, std::string_view message);

  bool is_truncated() const { return budget_.exceeded(); }
  std::string take_json() { return std::move(entries_).str(); }

 private:
  LogBudget budget_;
  JsonArray entries_;
};

}  // namespace sandboxd
