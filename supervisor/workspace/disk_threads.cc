#include "supervisor/workspace/disk_threads.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/os/process.h"

namespace sandboxd {
namespace {

constexpr std::size_t kMostThreads = 4;

}  // namespace

struct DiskThreads::Shared {
  // Also guards each lane.
  std::mutex mutex;
  std::condition_variable has_work;
  std::deque<std::shared_ptr<Lane>> waiting;
  std::vector<std::thread> threads;
  std::size_t scheduled_lanes = 0;
  bool is_stopping = false;
};

// One thread starts now, so that work is never left without any when the host has no task to spare.
DiskThreads::DiskThreads() : shared_(std::make_shared<Shared>()) {
  shared_->threads.emplace_back(work, std::ref(*shared_));
}

void DiskThreads::Lane::post(Callback task) {
  Shared& shared = *shared_;
  const std::scoped_lock lock(shared.mutex);
  if (shared.is_stopping) return;
  tasks_.push_back(std::move(task));
  if (!std::exchange(is_scheduled_, true)) {
    shared.waiting.push_back(shared_from_this());
    ++shared.scheduled_lanes;
    shared.has_work.notify_one();
  }
  if (shared.threads.size() >= std::min(shared.scheduled_lanes, kMostThreads)) return;
  try {
    shared.threads.emplace_back(work, std::ref(shared));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The host has no task to spare. The work waits for a thread that is there.
  }
}

void DiskThreads::work(Shared& shared) {
  block_signals_in_this_thread();
  std::unique_lock lock(shared.mutex);
  for (;;) {
    shared.has_work.wait(lock, [&] { return shared.is_stopping || !shared.waiting.empty(); });
    if (shared.waiting.empty()) return;
    const std::shared_ptr<Lane> lane = std::move(shared.waiting.front());
    shared.waiting.pop_front();
    Callback task = std::move(lane->tasks_.front());
    lane->tasks_.pop_front();
    lock.unlock();
    task();
    // What it holds may be large, or may post as it is destroyed.
    task = nullptr;
    lock.lock();
    lane->is_scheduled_ = !lane->tasks_.empty();
    if (lane->is_scheduled_) {
      shared.waiting.push_back(lane);
    } else {
      --shared.scheduled_lanes;
    }
  }
}

void DiskThreads::stop() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_stopping = true;
  }
  shared_->has_work.notify_all();
  for (std::thread& thread : std::exchange(shared_->threads, {})) thread.join();
}

}  // namespace sandboxd
