#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "worker/sql/duckdb_api.h"
#include "worker/sql/time_zone.h"

namespace sandboxd {

// The rows of a table that is being made.
class RowSource {
 public:
  struct Field {
    std::string name;
    duck::Owned<duck::Type> type;
  };

  virtual ~RowSource() = default;
  virtual std::vector<Field> fields() const = 0;
  // Writes up to `most` rows, and says how many. None means the end.
  virtual Result<duck::Index> fill(duck::Chunk* chunk, duck::Index most) = 0;
};

// One database in memory, with one connection. It runs on the caller's thread.
class Database {
 public:
  using Rows = duck::Owned<duck::QueryResult>;

  // Starts over with an empty one.
  Result<> open();

  // A connection seeds its own random() and uuid(), so each worker needs a new one.
  Result<> connect();

  // The rows of the last statement, or null if there is none. The statements take `values` in turn.
  Result<Rows> run(const std::string& sql, std::span<const duck::Owned<duck::Value>> values);

  // Replaces the table `quoted_name`. If `source` fails, any old table stays.
  Result<> store(std::string_view quoted_name, RowSource& source);

 private:
  Result<> execute(const std::string& sql);
  Result<> add_table_function();
  Result<> add_time_cast();
  Result<> follow_time_zone();
  Result<> read_time_zone();

  static void describe_source(duck::BindInfo* bind);
  static void read_source(duck::CallInfo* call, duck::Chunk* chunk);

  duck::Owned<duck::Instance> instance_;
  duck::Owned<duck::Connection> connection_;
  // The job's, when the connection was last told. SQL may have set another since.
  std::string job_zone_;
  TimeZone sql_zone_;
  RowSource* source_ = nullptr;
  Result<> source_state_;
};

}  // namespace sandboxd
