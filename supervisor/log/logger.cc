#include "supervisor/log/logger.h"

#include <sys/stat.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/os/files.h"
#include "base/os/process.h"

namespace sandboxd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestBacklog = 4 * kMiB;
// Routine records are gathered for this long, so that a job does not pay for waking a thread.
constexpr auto kGatherTime = 20ms;

bool stderr_is_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream != nullptr && ::fstat(STDERR_FILENO, &status) == 0 &&
         stream == text("{}:{}", status.st_dev, status.st_ino);
}

}  // namespace

struct Logger::Backlog {
  std::mutex mutex;
  std::condition_variable changed;
  std::string lines;
  bool is_urgent = false;
  bool writer_is_asleep = false;
  bool is_closing = false;
  bool is_closed = false;

  void write_until_closed() {
    block_signals_in_this_thread();
    std::unique_lock lock(mutex);
    while (!is_closing || !lines.empty()) {
      writer_is_asleep = true;
      changed.wait(lock, [this] { return is_closing || !lines.empty(); });
      writer_is_asleep = false;
      const std::string batch = std::exchange(lines, {});
      is_urgent = false;
      lock.unlock();
      std::ignore = write_all(STDERR_FILENO, batch);
      lock.lock();
      changed.wait_for(lock, kGatherTime, [this] { return is_closing || is_urgent; });
    }
    is_closed = true;
    changed.notify_all();
  }
};

Logger::Logger(const Config::Log& settings)
    : settings_(settings), to_journal_(stderr_is_journal()), backlog_(std::make_shared<Backlog>()) {
  // Detached, because it may be stuck in a write when the daemon has to exit.
  std::thread([backlog = backlog_] { backlog->write_until_closed(); }).detach();
}

Logger::~Logger() {
  std::unique_lock lock(backlog_->mutex);
  backlog_->is_closing = true;
  backlog_->changed.notify_all();
  backlog_->changed.wait_for(lock, 2s, [this] { return backlog_->is_closed; });
}

void Logger::write(LogLevel level, std::string_view message, Fields fields) {
  if (!shows(level)) return;
  const LogStyle style{settings_.format, to_journal_};
  const auto now = std::chrono::system_clock::now();
  const std::string line = format_record(style, now, level, message, fields);

  const std::scoped_lock lock(backlog_->mutex);
  if (backlog_->lines.size() > kLargestBacklog) {
    ++dropped_;
    return;
  }
  if (dropped_ > 0) {
    backlog_->lines +=
        format_record(style, now, LogLevel::Warning, "records were dropped, as nothing read the log",
                      {{"count", std::exchange(dropped_, 0)}});
  }
  backlog_->lines += line;
  backlog_->is_urgent = backlog_->is_urgent || level >= LogLevel::Warning;
  if (backlog_->is_urgent || backlog_->writer_is_asleep) backlog_->changed.notify_all();
}

}  // namespace sandboxd
