#pragma once

#include <deque>
#include <functional>

#include "supervisor/api/call.h"
#include "supervisor/api/tools/entries.h"
#include "supervisor/io/events.h"

namespace sandboxd {

// Reads requests' lists of tools between the loop's other work, a millisecond at a time and by turns.
class ToolReading {
 public:
  static constexpr std::int64_t kLargestList = 8 * kMiB;

  struct Handlers {
    // The entry's views last until the handlers are destroyed.
    std::function<void(const ToolEntry&)> on_entry;
    // After the last entry. It is called again until it says that it is done.
    std::function<bool()> finish;
  };

  explicit ToolReading(EventLoop& loop) : timer_(loop, [this] { take_turn(); }) {}

  // It answers the call itself if an entry is malformed, or too much is being read. It gives up if the
  // call's peer goes.
  void read(const Call& call, const SharedText& list, Handlers handlers);

 private:
  struct Task {
    Call call;
    SharedText list;
    ToolEntries entries;
    Handlers handlers;
  };

  void take_turn();
  // Says whether the task is over.
  static bool step(Task& task);

  Timer timer_;
  std::deque<Task> tasks_;
};

}  // namespace sandboxd
