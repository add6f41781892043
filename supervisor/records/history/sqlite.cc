#include "supervisor/records/history/sqlite.h"

#include <system_error>

#include <sqlite3.h>

#include "base/result.h"

namespace sandboxd::history {
namespace {

// How long to wait for another daemon, or a person's query, to let go of the file.
constexpr int kBusyTimeoutMs = 2000;

std::unexpected<StoreFault> fault_of(sqlite3* database) {
  const int code = sqlite3_errcode(database);
  std::string message = sqlite3_errmsg(database);
  if (const int error = sqlite3_system_errno(database); code == SQLITE_IOERR && error != 0)
    message += ": " + std::generic_category().message(error);
  // The statements are fixed, so a plain error means that a table or a column is gone.
  return std::unexpected(StoreFault(std::move(message),
                                    code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR));
}

}  // namespace

Statement::Statement(sqlite3_stmt* handle) : handle_(handle, sqlite3_finalize) {}

Stored<bool> Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) return fault_of(sqlite3_db_handle(handle_.get()));
  return status == SQLITE_ROW;
}

std::optional<std::int64_t> Statement::integer(int column) const {
  if (sqlite3_column_type(handle_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(handle_.get(), column);
}

std::optional<double> Statement::real(int column) const {
  if (sqlite3_column_type(handle_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(handle_.get(), column);
}

std::string_view Statement::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::reset() {
  sqlite3_reset(handle_.get());
}

void Statement::bind(int index, std::nullopt_t) {
  sqlite3_bind_null(handle_.get(), index);
}

void Statement::bind(int index, std::int64_t value) {
  sqlite3_bind_int64(handle_.get(), index, value);
}

void Statement::bind(int index, double value) {
  sqlite3_bind_double(handle_.get(), index, value);
}

void Statement::bind(int index, std::string_view value) {
  sqlite3_bind_text64(handle_.get(), index, value.begin(), value.size(), SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::bind(int index, Blob value) {
  sqlite3_bind_blob64(handle_.get(), index, value.bytes.begin(), value.bytes.size(), SQLITE_STATIC);
}

Database::Database(sqlite3* handle) : handle_(handle, sqlite3_close) {}

Stored<Database> Database::open(const std::string& path) {
  sqlite3* handle = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(handle);
  if (status != SQLITE_OK) return fault_of(handle);
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  // Looking at a later version's file must not change it, even if it has a write-ahead log.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return database;
}

Stored<> Database::execute(const std::string& statements) {
  if (sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    return fault_of(handle_.get());
  return {};
}

Stored<Statement> Database::prepare(std::string_view statement) {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), statement.data(), static_cast<int>(statement.size()), &handle,
                         nullptr) != SQLITE_OK) {
    return fault_of(handle_.get());
  }
  return Statement(handle);
}

Stored<std::int64_t> Database::integer(std::string_view query) {
  auto statement = prepare(query);
  RETURN_IF_FAILED(statement);
  return statement->step().transform(
      [&](bool has_row) { return has_row ? statement->integer(0).value_or(0) : 0; });
}

}  // namespace sandboxd::history
