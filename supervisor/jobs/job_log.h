#pragma once

#include <optional>
#include <utility>

#include "ipc/frames.h"
#include "supervisor/io/split_text.h"

namespace sandboxd {

// What a script logged, kept in the supervisor so that it outlives the worker.
class JobLog {
 public:
  explicit JobLog(std::int64_t max_bytes) : budget_(max_bytes) {}

  // Escapes what has come so far of the worker's next entry, so that `add` has only the rest to do.
  void prepare(std::string_view kind, std::string_view message);

  // Each gives the members of the entry's JSON object, cut to fit; nothing if none of it fits.
  std::optional<SplitText> add(EntryLevel level, std::string_view kind, std::string_view message);
  // For the supervisor's own warnings, which follow all that the worker sent.
  std::optional<SplitText> warn(std::string_view message);

  bool is_truncated() const { return budget_.exceeded(); }
  // As Outcome holds them.
  SplitText take_entries() { return std::move(entries_); }

 private:
  // The content of a JSON string, for a text that grows.
  struct Escaped {
    SplitText json;
    std::size_t done = 0;

    const SplitText& extend_to(std::string_view text);
  };

  LogBudget budget_;
  Escaped kind_;
  Escaped message_;
  SplitText entries_;
};

}  // namespace sandboxd
