#include "supervisor/api/tools/reading.h"

#include <algorithm>

namespace sandboxd {
namespace {

constexpr auto kTurn = std::chrono::milliseconds(1);

// A short list can still have long declarations.
constexpr std::size_t kLeastCharge = 512 * kKiB;
constexpr std::size_t kMostForOneCaller = 64 * kMiB;
constexpr std::size_t kMostForAll = 256 * kMiB;

}  // namespace

void ToolReading::read(const Call& call, const SharedText& list, Handlers handlers) {
  std::size_t callers = 0;
  std::size_t everyones = 0;
  for (const Task& task : tasks_) {
    const std::size_t charge = std::max(task.list.held_bytes(), kLeastCharge);
    everyones += charge;
    if (task.call.caller().name == call.caller().name) callers += charge;
  }
  if (callers >= kMostForOneCaller || everyones >= kMostForAll)
    return call.fail({ErrorCode::QueueFull, "Too many lists of tools are waiting to be read."});
  const SharedText held = list.kept().detached();
  tasks_.push_back({call, held, ToolEntries(held.view()), std::move(handlers)});
  if (!timer_.is_set()) timer_.set(Clock::duration());
}

void ToolReading::take_turn() {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  const auto end = Clock::now() + kTurn;
  const auto peer = task.call.peer();
  bool is_over = !peer || !peer->is_open();
  while (!is_over && Clock::now() < end) is_over = step(task);
  if (!is_over) tasks_.push_back(std::move(task));
  if (!tasks_.empty()) timer_.set(Clock::duration());
}

bool ToolReading::step(Task& task) {
  if (task.entries.is_done()) return task.handlers.finish();
  const auto entry = task.entries.next();
  if (task.call.rejects(entry)) return true;
  task.handlers.on_entry(*entry);
  return false;
}

}  // namespace sandboxd
