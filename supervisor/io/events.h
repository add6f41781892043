#pragma once

#include <initializer_list>
#include <memory>

#include "supervisor/io/event_loop.h"

// The things that the loop waits for: a time, a readable descriptor, a signal.
namespace sandboxd {

class Timer {
 public:
  Timer(EventLoop& loop, Callback on_due);
  ~Timer();

  // Each replaces the time that was set before.
  void set(Clock::time_point due);
  void set(Clock::duration delay) { set(Clock::now() + delay); }
  void cancel();

  bool is_set() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls back on each turn of the loop while `descriptor` is readable. The descriptor must outlive it.
class ReadWatch {
 public:
  ReadWatch(EventLoop& loop, int descriptor, Callback on_readable);
  ~ReadWatch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class SignalWatch {
 public:
  SignalWatch(EventLoop& loop, std::initializer_list<int> signals, Callback on_signal);
  ~SignalWatch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sandboxd
