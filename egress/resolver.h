#pragma once

#include <ares.h>

#include <expected>
#include <memory>

#include "egress/failure.h"
#include "egress/poller.h"

namespace sandboxd::egress {

// Names to addresses, from /etc/hosts and DNS. Unlike libc's resolver, c-ares needs no thread and no file
// once it has started, and a slow name server holds up nobody else.
class Resolver {
 public:
  using Answer = std::expected<std::vector<IpAddress>, Failure>;

  explicit Resolver(Poller& poller) : poller_(poller) {}
  Resolver(const Resolver&) = delete;

  // Reads the host's files. `servers` replaces its name servers, unless it is empty.
  Result<> start(const std::string& servers);

  // `done` may be called before this returns.
  void resolve(const Origin& origin, std::function<void(Answer)> done);

  Clock::time_point deadline() const;
  // Repeats or fails the queries that are due.
  void expire();

 private:
  static void on_socket(void* self, ares_socket_t socket, int for_reading, int for_writing);

  Poller& poller_;
  std::map<std::string, std::vector<IpAddress>> hosts_;
  std::unique_ptr<ares_channel_t, void (*)(ares_channel_t*)> channel_{nullptr, ::ares_destroy};
};

}  // namespace sandboxd::egress
