#pragma once

#include <string_view>

#include "base/result.h"

namespace sandboxd {

// Replaces what DuckDB takes from the system. Its memory then counts as the job's buffers do, and SQL that
// asks for a file, a socket or a thread gets an error. This is no part of the confinement: without it,
// seccomp would kill the worker for the same SQL.
Result<> replace_system_calls_of_duckdb();

// Every file in it is the one that is lent.
constexpr std::string_view kLentFolder = "/lent/";

// DuckDB reads Parquet only from a file. While this lives, `content` is one.
class LentFile {
 public:
  explicit LentFile(std::string_view content);
  LentFile(const LentFile&) = delete;
  ~LentFile();
};

}  // namespace sandboxd
