#include "supervisor/io/events.h"

#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "supervisor/io/coroutines.h"

namespace sandboxd {

struct Timer::State {
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
  Callback on_due;
  // Cancelling does not recall a wait that has completed already, so each wait carries its number.
  std::uint64_t setting = 0;
  bool is_set = false;
};

Timer::Timer(EventLoop& loop, Callback on_due)
    : state_(std::make_shared<State>(decltype(State::timer)(loop.context()), std::move(on_due))) {}

Timer::~Timer() {
  cancel();
}

void Timer::set(Clock::time_point due) {
  state_->is_set = true;
  state_->timer.expires_at(due);
  state_->timer.async_wait([state = state_, setting = ++state_->setting](boost::system::error_code) {
    if (setting != state->setting) return;
    state->is_set = false;
    state->on_due();
  });
}

void Timer::cancel() {
  if (!std::exchange(state_->is_set, false)) return;
  ++state_->setting;
  state_->timer.cancel();
}

bool Timer::is_set() const {
  return state_->is_set;
}

struct ReadWatch::State {
  asio::posix::basic_stream_descriptor<Executor> descriptor;
  Callback on_readable;

  static Task watch(std::shared_ptr<State> self) {
    while (self->descriptor.is_open()) {
      co_await self->descriptor.async_wait(asio::posix::descriptor_base::wait_read, kAsTuple);
      if (self->descriptor.is_open()) self->on_readable();
    }
  }
};

ReadWatch::ReadWatch(EventLoop& loop, int descriptor, Callback on_readable)
    : state_(std::make_shared<State>(decltype(State::descriptor)(loop.context(), descriptor),
                                     std::move(on_readable))) {
  start_task(loop.context().get_executor(), State::watch(state_));
}

ReadWatch::~ReadWatch() {
  state_->descriptor.release();
}

struct SignalWatch::State {
  State(EventLoop& loop, Callback callback) : signals(loop.context()), on_signal(std::move(callback)) {}

  asio::basic_signal_set<Executor> signals;
  Callback on_signal;
  bool is_watching = true;

  static Task watch(std::shared_ptr<State> self) {
    while (self->is_watching) {
      co_await self->signals.async_wait(kAsTuple);
      if (self->is_watching) self->on_signal();
    }
  }
};

SignalWatch::SignalWatch(EventLoop& loop, std::initializer_list<int> signals, Callback on_signal)
    : state_(std::make_shared<State>(loop, std::move(on_signal))) {
  sigset_t watched;
  ::sigemptyset(&watched);
  for (const int signal : signals) {
    state_->signals.add(signal, asio::signal_set_base::flags::restart);
    ::sigaddset(&watched, signal);
  }
  // Whoever started the daemon may have left them blocked.
  ::pthread_sigmask(SIG_UNBLOCK, &watched, nullptr);
  start_task(loop.context().get_executor(), State::watch(state_));
}

SignalWatch::~SignalWatch() {
  state_->is_watching = false;
  state_->signals.cancel();
}

}  // namespace sandboxd
