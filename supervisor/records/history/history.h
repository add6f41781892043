#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "supervisor/api/call.h"
#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/log/logger.h"
#include "supervisor/records/history/archive_thread.h"

namespace sandboxd {

// The record of finished jobs, as the loop sees it. Nothing here waits for the disk, but the destructor.
class History {
 public:
  // Adds `history` and `metrics` to `methods`. `config` is read as it is needed, so a reload takes effect.
  History(EventLoop& loop, const Config& config, Logger& log, Methods& methods);
  ~History();

  // It takes no lock and wakes no thread: entries are handed over a batch at a time.
  void record(const Job& job, const Outcome& outcome);

  // What is wrong with the file. Each has been logged once.
  std::vector<std::string> warnings() const { return health_.warnings(); }

 private:
  using Report = std::function<JsonObject(history::Archive&)>;

  std::shared_ptr<const std::string> copy_code(std::string_view code);
  void hand_over();
  void on_news(const history::Archive::Health& health, std::size_t lost);
  void on_history(const Call& call, const Members& members);
  void on_metrics(const Call& call, const Members& members);
  void answer(const Call& call, Report report);

  EventLoop& loop_;
  const Config& config_;
  Logger& log_;
  history::Batch batch_;
  Timer batch_deadline_;
  history::Archive::Health health_;
  std::map<uid_t, int> open_queries_;
  // Null where the history is off.
  std::unique_ptr<history::ArchiveThread> thread_;
};

}  // namespace sandboxd
