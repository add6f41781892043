#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <sqlite3.h>

namespace sandboxd::test {

// Runs SQL on a file as a person would, and gives the rows: a line each, with `|` between the values.
inline std::string run_sql(const std::string& path, const std::string& statements) {
  sqlite3* opened = nullptr;
  sqlite3_open(path.c_str(), &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  sqlite3_busy_timeout(opened, 30'000);
  std::string rows;
  const auto add_row = [](void* out, int count, char** values, char**) {
    for (int at = 0; at < count; ++at)
      (*static_cast<std::string*>(out) += values[at] != nullptr ? values[at] : "NULL") +=
          at + 1 < count ? '|' : '\n';
    return 0;
  };
  if (sqlite3_exec(opened, statements.c_str(), add_row, &rows, nullptr) != SQLITE_OK)
    throw std::runtime_error(sqlite3_errmsg(opened));
  return rows;
}

// A file as version 1 wrote it. Every later version must read it, so this text never changes.
constexpr const char* kVersion1File = R"(
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = 1935833188;
PRAGMA user_version = 1;
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY, job_id TEXT NOT NULL, ended_at_ms INTEGER NOT NULL, uid INTEGER,
  tenant TEXT NOT NULL, profile TEXT NOT NULL, in_session INTEGER NOT NULL, error_code TEXT,
  is_system_error INTEGER NOT NULL, exit_code INTEGER, wall_ms REAL NOT NULL, cpu_ms REAL,
  queue_ms REAL NOT NULL, tool_wait_ms REAL NOT NULL, tool_calls INTEGER NOT NULL, heap_mb REAL,
  peak_memory_mb REAL, code_sha256 BLOB
);
CREATE INDEX jobs_by_time ON jobs (ended_at_ms);
INSERT INTO jobs VALUES
  (1, 'aa-1', (unixepoch() - 7200) * 1000, 1000, 'acme', 'pdf', 1, NULL, 0, NULL, 10, 1.5, 0.25, 4, 2, 3.5, 20,
   x'000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1eff'),
  (2, 'aa-2', (unixepoch() - 600) * 1000, NULL, '', 'default', 0, 'WORKER_OOM_KILLED', 1, 137, 30, NULL, 0, 0, 0,
   NULL, NULL, NULL),
  (3, 'aa-3', (unixepoch() - 500) * 1000, 1000, 'acme', 'default', 0, 'MEMORY', 0, NULL, 20, 2, 0, 0, 0, 1, 40, NULL),
  (4, 'aa-4', (unixepoch() - 400) * 1000, 1000, '', 'default', 0, 'QUEUE_FULL', 1, NULL, 0, NULL, 0, 0, 0,
   NULL, NULL, NULL),
  (5, 'aa-5', (unixepoch() - 300) * 1000, 1001, '', 'default', 0, 'TIMEOUT', 0, NULL, 5000, 4990, 1, 0, 0, 1, 9, NULL);
)";

}  // namespace sandboxd::test
