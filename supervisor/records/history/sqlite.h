#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

// As much of SQLite as the history needs, with owners and with failures as values.
namespace sandboxd::history {

struct StoreFault {
  StoreFault(std::string reason, bool damage = false) : message(std::move(reason)), is_damage(damage) {}

  std::string message;
  // The file's content is at fault, so trying again is of no use.
  bool is_damage;
};

template <typename T = void>
using Stored = std::expected<T, StoreFault>;

struct Blob {
  std::string_view bytes;
};

// It must not outlive its Database.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* handle);

  // Starts again with these parameters. Text is not copied, and must last until the final step.
  template <typename... Values>
  Statement& with(const Values&... values) {
    reset();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  // Whether there is another row.
  Stored<bool> step();

  // Columns count from 0. NULL gives nothing, or empty text.
  std::optional<std::int64_t> integer(int column) const;
  std::optional<double> real(int column) const;
  std::string_view bytes(int column) const;

 private:
  void reset();
  void bind(int index, std::nullopt_t);
  void bind(int index, std::int64_t value);
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  void bind(int index, Blob value);
  template <typename T>
  void bind(int index, const std::optional<T>& value) {
    value ? bind(index, *value) : bind(index, std::nullopt);
  }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// One connection, for one thread. Closing it rolls back what was not committed.
class Database {
 public:
  static Stored<Database> open(const std::string& path);

  Stored<> execute(const std::string& statements);
  Stored<Statement> prepare(std::string_view statement);
  // The first value of the first row; 0 if there is none.
  Stored<std::int64_t> integer(std::string_view query);

 private:
  explicit Database(sqlite3* handle);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace sandboxd::history
