#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/model/context.h"
#include "supervisor/records/history/archive_thread.h"

namespace sandboxd {

// The record of finished jobs, as the loop sees it. Nothing here waits for the disk, but the destructor.
class History {
 public:
  explicit History(const Context& context);
  ~History();

  // It takes no lock and wakes no thread: entries are handed over a batch at a time.
  void record(const Job& job, const Outcome& outcome);

  // What is wrong with the file. Each has been logged once.
  std::vector<std::string> warnings() const { return health_.warnings(); }

  // `report` runs on the history's thread, and `done` on the loop. The error is why neither will.
  using Report = std::function<JsonObject(history::Archive&)>;
  std::optional<Error> query(const Caller& reader, Report report,
                             std::function<void(const JsonObject&)> done);

 private:
  std::shared_ptr<const std::string> copy_code(std::string_view code);
  void hand_over();
  void on_news(const history::Archive::Health& health, std::size_t lost);

  EventLoop& loop_;
  const Config& config_;
  Logger& log_;
  history::Batch batch_;
  Timer batch_deadline_;
  history::Archive::Health health_;
  // By caller.
  std::map<std::string, int> open_queries_;
  // Null where the history is off.
  std::unique_ptr<history::ArchiveThread> thread_;
};

}  // namespace sandboxd
