#pragma once

#include <deque>
#include <memory>

#include "supervisor/workspace/disk_cost.h"
#include "supervisor/workspace/disk_queue.h"

namespace sandboxd {

// A running task's hold on the disk.
class DiskTurn {
 public:
  // For a long task to call between its steps. Once its slice is over, this waits for the task's next turn.
  // `held_bytes` is the memory that it would keep meanwhile: past a total, tasks go on instead.
  virtual void yield(std::int64_t held_bytes) = 0;
  virtual DiskCost cost_so_far() = 0;

 protected:
  ~DiskTurn() = default;
};

// Threads for work that blocks on a disk, started as they are needed. Work is posted to lanes, and one lane's
// tasks run one at a time and in order. A DiskQueue shares the turns between the lanes.
class DiskThreads {
  class Shared;
  class Task;

 public:
  using Work = std::function<void(DiskTurn&)>;

  class Lane : public std::enable_shared_from_this<Lane> {
   public:
    explicit Lane(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

    // From any thread. Once the threads have stopped, the work is dropped.
    void post(DiskUser user, Work work);

   private:
    friend Shared;
    std::shared_ptr<Shared> shared_;
    // Only the first is in the queue.
    std::deque<std::shared_ptr<Task>> tasks_;
  };

  DiskThreads();
  ~DiskThreads() { stop(); }

  std::shared_ptr<Lane> make_lane() const { return std::make_shared<Lane>(shared_); }

  // Returns when all that was posted before has run.
  void stop();

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace sandboxd
