#pragma once

#include "supervisor/io/event_loop.h"

namespace sandboxd {

// The part of a task's time that is its own doing.
struct DiskCost {
  Clock::duration work{};
  // The CPU time within that.
  Clock::duration cpu{};
};

// What the kernel has counted for one thread.
struct ThreadTimes {
  Clock::time_point now;
  Clock::duration cpu{};
  // How often it lost its core while it could have gone on.
  long preemptions = 0;

  static ThreadTimes of_this_thread();
};

// Adds one turn. Its time off the core counts only where nothing but its own I/O can explain it: the thread
// was not preempted, and no other tenant was using the disk.
void add_turn(DiskCost& cost, const ThreadTimes& start, const ThreadTimes& end, bool is_disk_shared);

}  // namespace sandboxd
