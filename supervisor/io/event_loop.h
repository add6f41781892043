#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

// supervisor/io is the only code that sees Asio. Each class here stops calling back once it is destroyed, and
// may be destroyed from inside its own callback.
namespace sandboxd {

using Clock = std::chrono::steady_clock;
using Callback = std::function<void()>;

inline double to_milliseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

// The supervisor's one thread of control.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // Until stop() is called.
  void run();
  void stop();

  // Runs `task` once the present callback has returned. Any thread may call it.
  void post(Callback task);

  // Destroys `object` once the present callback has returned, which may be one of its own methods.
  void destroy_later(std::shared_ptr<void> object) {
    post([object = std::move(object)] {});
  }

  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace sandboxd
