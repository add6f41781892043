#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <string>

#include "policy/config/config.h"
#include "supervisor/records/history/entry.h"
#include "supervisor/records/history/sqlite.h"

namespace sandboxd::history {

// The part of the history that a reader asks for, and may see.
struct Scope {
  std::int64_t since_ms = 0;
  // Nothing for everyone's jobs.
  std::optional<std::string> caller;

  bool holds(const Entry& entry) const {
    return entry.ended_at_ms >= since_ms && (!caller || entry.caller == caller);
  }
};

// Says whether it wants another entry.
using Visitor = std::function<bool(const Entry&)>;

// The file, whose format is in docs/history.md. Each call blocks, and opens it afresh: between two calls an
// operator may have removed it, or another daemon replaced or upgraded it.
class Store {
 public:
  explicit Store(const std::string& folder);

  const std::string& path() const { return path_; }

  // Adds all of `entries` or none, and removes the oldest that are past `bounds`.
  Stored<> append(const std::deque<Entry>& entries, const Config::History& bounds);

  // Newest first.
  Stored<> scan(const Scope& scope, const Visitor& visit);

  // Renames the file that the last call found damaged, and gives its new path. That is empty if another
  // daemon came first.
  Result<std::string> set_aside();

 private:
  Stored<Database> open();

  std::string folder_;
  std::string path_;
  ino_t opened_inode_ = 0;
};

}  // namespace sandboxd::history
