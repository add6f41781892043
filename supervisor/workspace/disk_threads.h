#pragma once

#include <deque>
#include <memory>

#include "supervisor/io/event_loop.h"

namespace sandboxd {

// A few threads for work that blocks on a disk, started as they are needed. Work is posted to lanes: one
// lane's tasks run one at a time and in order, and lanes take turns, so a busy or stuck one holds one thread.
class DiskThreads {
  struct Shared;

 public:
  class Lane : public std::enable_shared_from_this<Lane> {
   public:
    explicit Lane(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

    // From any thread. Once the threads have stopped, the task is dropped.
    void post(Callback task);

   private:
    friend DiskThreads;
    std::shared_ptr<Shared> shared_;
    std::deque<Callback> tasks_;
    // It is waiting for a thread, or has one.
    bool is_scheduled_ = false;
  };

  DiskThreads();
  ~DiskThreads() { stop(); }

  std::shared_ptr<Lane> make_lane() const { return std::make_shared<Lane>(shared_); }

  // Returns when all that was posted before has run.
  void stop();

 private:
  static void work(Shared& shared);

  std::shared_ptr<Shared> shared_;
};

}  // namespace sandboxd
