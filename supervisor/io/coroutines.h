#pragma once

#include <exception>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/io_context.hpp>

// For the .cc files of supervisor/io alone: it is slow to compile.
namespace sandboxd {

namespace asio = boost::asio;

using Executor = asio::io_context::executor_type;
using Task = asio::awaitable<void, Executor>;

// Awaiting gives a tuple that starts with the error code, and throws nothing.
inline constexpr auto kAsTuple = asio::as_tuple(asio::deferred);

// An exception is a bug, and leaves the loop instead of being lost with the task.
inline void start_task(const Executor& executor, Task task) {
  asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& thrown) {
    if (thrown) std::rethrow_exception(thrown);
  });
}

}  // namespace sandboxd
