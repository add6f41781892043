#include "supervisor/workspace/disk_threads.h"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/os/process.h"
#include "base/units.h"

namespace sandboxd {
namespace {

constexpr auto kDiskSlice = std::chrono::milliseconds(1);
constexpr std::int64_t kMostPausedBytes = 256 * kMiB;
// What one tenant has written can keep the journal and the device busy for a while afterwards.
constexpr auto kInterferenceLasts = std::chrono::seconds(1);

}  // namespace

class DiskThreads::Task final : public DiskQueue::Entry, public DiskTurn {
 public:
  Task(Shared& shared, std::shared_ptr<Lane> own_lane, DiskUser own_user, Work own_work)
      : lane(std::move(own_lane)), user(std::move(own_user)), work(std::move(own_work)), shared_(shared) {}

  void yield(std::int64_t held_bytes) override;
  DiskCost cost_so_far() override;

  void begin_turn() { turn_start_ = ThreadTimes::of_this_thread(); }
  double turn_ms() const { return to_milliseconds(Clock::now() - turn_start_.now); }

  const std::shared_ptr<Lane> lane;
  const DiskUser user;
  Work work;
  // While it is paused.
  std::condition_variable resumed;
  bool has_turn = true;

 private:
  Shared& shared_;
  ThreadTimes turn_start_;
  DiskCost of_past_turns_;
};

class DiskThreads::Shared {
 public:
  // One thread starts now, so that work is never left without any when the host has no task to spare.
  Shared() { threads_.emplace_back(&Shared::serve, this); }

  void post(const std::shared_ptr<Task>& task) {
    const std::scoped_lock lock(mutex_);
    if (is_stopping_) return;
    task->lane->tasks_.push_back(task);
    if (task->lane->tasks_.size() == 1) queue_.add(*task, task->user);
    give_turns();
  }

  void pause(Task& task, std::int64_t held_bytes) {
    std::unique_lock lock(mutex_);
    if (paused_bytes_ + held_bytes > kMostPausedBytes) return;
    paused_bytes_ += held_bytes;
    task.has_turn = false;
    queue_.pause(task, task.turn_ms());
    give_turns();
    task.resumed.wait(lock, [&] { return task.has_turn; });
    paused_bytes_ -= held_bytes;
  }

  bool is_disk_shared(const Task& task) {
    const std::scoped_lock lock(mutex_);
    return queue_.do_others_run_beside(task) || Clock::now() < shared_until_;
  }

  void stop() {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    has_news_.notify_all();
    // The last tasks may still start threads.
    while (joined_ < threads_.size()) {
      std::thread thread = std::move(threads_[joined_++]);
      lock.unlock();
      thread.join();
      lock.lock();
    }
  }

 private:
  void give_turns() {
    for (;;) {
      DiskQueue::Entry* next = queue_.next(true);
      if (next != nullptr && !next->has_begun() && !find_idle_thread()) next = queue_.next(false);
      if (next == nullptr) return;
      give_turn(static_cast<Task&>(*next));
    }
  }

  void give_turn(Task& task) {
    if (task.has_begun()) {
      task.has_turn = true;
      task.resumed.notify_one();
    } else {
      starting_.push_back(&task);
      has_news_.notify_one();
    }
    const std::uint64_t handovers = queue_.handovers();
    queue_.start_turn(task);
    if (queue_.handovers() != handovers) shared_until_ = Clock::now() + kInterferenceLasts;
  }

  bool find_idle_thread() {
    if (queue_.begun() < std::ssize(threads_)) return true;
    try {
      threads_.emplace_back(&Shared::serve, this);
      return true;
    } catch (const std::system_error&) {
      // The host has no task to spare. The work waits for a thread that is there.
      return false;
    }
  }

  void serve() {
    block_signals_in_this_thread();
    std::unique_lock lock(mutex_);
    for (;;) {
      has_news_.wait(lock, [this] { return !starting_.empty() || (is_stopping_ && queue_.is_idle()); });
      if (starting_.empty()) return has_news_.notify_all();
      Task& task = *starting_.front();
      starting_.pop_front();
      lock.unlock();
      task.begin_turn();
      task.work(task);
      // What it holds may be large, or may post as it is destroyed.
      task.work = nullptr;
      lock.lock();
      finish(task);
    }
  }

  void finish(Task& task) {
    queue_.remove(task, task.turn_ms());
    const std::shared_ptr<Lane> lane = task.lane;
    lane->tasks_.pop_front();
    if (!lane->tasks_.empty()) queue_.add(*lane->tasks_.front(), lane->tasks_.front()->user);
    give_turns();
  }

  // Also guards each lane, and each task's turn.
  std::mutex mutex_;
  std::condition_variable has_news_;
  DiskQueue queue_;
  // They have a turn, and an idle thread is on its way to each.
  std::deque<Task*> starting_;
  std::int64_t paused_bytes_ = 0;
  Clock::time_point shared_until_;
  bool is_stopping_ = false;
  std::size_t joined_ = 0;
  std::vector<std::thread> threads_;
};

void DiskThreads::Task::yield(std::int64_t held_bytes) {
  if (Clock::now() - turn_start_.now < kDiskSlice) return;
  of_past_turns_ = cost_so_far();
  shared_.pause(*this, held_bytes);
  begin_turn();
}

DiskCost DiskThreads::Task::cost_so_far() {
  DiskCost cost = of_past_turns_;
  const ThreadTimes times = ThreadTimes::of_this_thread();
  add_turn(cost, turn_start_, times, shared_.is_disk_shared(*this));
  return cost;
}

DiskThreads::DiskThreads() : shared_(std::make_shared<Shared>()) {}

void DiskThreads::Lane::post(DiskUser user, Work work) {
  shared_->post(std::make_shared<Task>(*shared_, shared_from_this(), std::move(user), std::move(work)));
}

void DiskThreads::stop() {
  shared_->stop();
}

}  // namespace sandboxd
