#pragma once

#include <memory>

#include "supervisor/log/record.h"

namespace sandboxd {

// Writes to stderr from a thread of its own, so that a reader that stalls cannot stall a deadline. Past a
// bounded backlog it drops records, and says how many. Only the loop's thread may call it.
class Logger {
 public:
  using Fields = std::initializer_list<LogField>;

  // `settings` is read for each record, so a reload takes effect at once.
  explicit Logger(const Config::Log& settings);
  // Gives the backlog a moment to be written.
  ~Logger();

  bool shows(LogLevel level) const { return level >= settings_.level; }

  void write(LogLevel level, std::string_view message, Fields fields = {});
  void info(std::string_view message, Fields fields = {}) { write(LogLevel::Info, message, fields); }
  void warning(std::string_view message, Fields fields = {}) { write(LogLevel::Warning, message, fields); }
  void error(std::string_view message, Fields fields = {}) { write(LogLevel::Error, message, fields); }

 private:
  struct Backlog;

  const Config::Log& settings_;
  bool to_journal_;
  std::shared_ptr<Backlog> backlog_;
  std::size_t dropped_ = 0;
};

}  // namespace sandboxd
