#pragma once

#include "supervisor/io/events.h"

namespace sandboxd {

// malloc keeps what a burst of large jobs has freed. This gives it back once jobs have stopped ending.
class HeapTrimmer {
 public:
  explicit HeapTrimmer(EventLoop& loop);

  void on_outcome();

 private:
  void trim_if_quiet();

  Timer timer_;
  bool has_been_busy_ = false;
};

}  // namespace sandboxd
