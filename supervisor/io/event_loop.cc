#include "supervisor/io/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace sandboxd {

EventLoop::EventLoop() : context_(std::make_unique<boost::asio::io_context>(1)) {}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
  const auto until_stopped = boost::asio::make_work_guard(*context_);
  context_->restart();
  context_->run();
}

void EventLoop::stop() {
  context_->stop();
}

void EventLoop::post(Callback task) {
  boost::asio::post(*context_, std::move(task));
}

}  // namespace sandboxd
