#include "egress/poller.h"

#include <poll.h>

#include <algorithm>
#include <climits>
#include <vector>

namespace sandboxd::egress {

void Poller::watch(int socket, bool for_reading, bool for_writing, Handler handler) {
  const auto events = static_cast<short>((for_reading ? POLLIN : 0) | (for_writing ? POLLOUT : 0));
  if (events == 0) return void(watches_.erase(socket));
  watches_[socket] = {events, std::move(handler)};
}

void Poller::turn(Clock::time_point deadline) {
  std::vector<pollfd> sockets;
  sockets.reserve(watches_.size());
  for (const auto& [socket, watch] : watches_) sockets.push_back({socket, watch.events});
  const std::int64_t wait_ms = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  if (::poll(sockets.data(), sockets.size(),
             static_cast<int>(std::clamp<std::int64_t>(wait_ms, 0, INT_MAX))) <= 0)
    return;
  for (const pollfd& socket : sockets) {
    const auto watch = socket.revents == 0 ? watches_.end() : watches_.find(socket.fd);
    if (watch == watches_.end()) continue;
    // A copy, since it may end its own watch. An error shows when the socket is read.
    const Handler handler = watch->second.handler;
    handler((socket.revents & ~POLLOUT) != 0, (socket.revents & POLLOUT) != 0);
  }
}

}  // namespace sandboxd::egress
