#pragma once

#include <optional>
#include <string>

#include "supervisor/records/history/archive.h"

// The results of the methods `history` and `metrics`.
namespace sandboxd::history {

struct Selection {
  Scope scope;
  // As `parse_filter` gives it; empty for every outcome.
  std::string filter;
  std::optional<std::string> tenant;
  std::optional<std::string> job_id;

  bool matches(const Entry& entry) const;
};

// From `ok`, `timeout`, `oom`, `user`, `system` or an error code, in either case.
Result<std::string> parse_filter(std::string_view written);

JsonObject list_jobs(Archive& archive, const Selection& selection, std::int64_t limit);

JsonObject summarise_jobs(Archive& archive, const Selection& selection);

}  // namespace sandboxd::history
