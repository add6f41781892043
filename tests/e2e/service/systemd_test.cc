// These stand in for systemd's end of its protocols. scripts/test-vm uses the real one.

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

#include "ipc/unix_socket.h"
#include "tests/support/cases.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

Descriptor bound_socket(const std::string& path, int type) {
  Descriptor socket(::socket(AF_UNIX, type, 0));
  const sockaddr_un address = must(unix_address(path));
  REQUIRE(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  return socket;
}

bool eventually_hears(const Descriptor& socket, std::string_view state) {
  return eventually([&] {
    std::array<char, 512> message{};
    ::recv(socket.get(), message.data(), message.size() - 1, MSG_DONTWAIT);
    return std::string_view(message.data()).starts_with(state);
  });
}

}  // namespace

TEST_CASE("the service manager hears of readiness, reloads and stopping, and its watchdog is fed") {
  const TempFolder folder;
  const Descriptor manager = bound_socket(folder / "notify", SOCK_DGRAM | SOCK_CLOEXEC);
  SUBCASE("states") {
    Daemon daemon({.environment = {"NOTIFY_SOCKET=" + (folder / "notify")}});
    CHECK(eventually_hears(manager, "READY=1"));
    daemon.signal(SIGHUP);
    CHECK(eventually_hears(manager, "RELOADING=1"));
    CHECK(eventually_hears(manager, "READY=1"));
    daemon.signal(SIGTERM);
    CHECK(eventually_hears(manager, "STOPPING=1"));
    CHECK(daemon.wait().status == 0);
  }
  SUBCASE("watchdog") {
    const Daemon daemon({.environment = {"NOTIFY_SOCKET=" + (folder / "notify"), "WATCHDOG_USEC=30000"}});
    for (int feeding = 0; feeding < 3; ++feeding) CHECK(eventually_hears(manager, "WATCHDOG=1"));
  }
}

TEST_CASE(
    "on a socket that was passed in, a client that comes during a restart is served by the next daemon") {
  const TempFolder folder;
  const std::string path = folder / "passed.sock";
  const Descriptor listener = bound_socket(path, SOCK_STREAM);
  REQUIRE(::listen(listener.get(), 16) == 0);
  const DaemonOptions options{
      .launcher = {"/bin/bash", "-c",
                   text(R"(export LISTEN_PID=$$ LISTEN_FDS=1; exec "$@" 3<&{})", listener.get()), "bash"},
      .socket = path};

  Daemon first(options);
  RunningJob held = hold_job(first, {"() => 'old'"});
  first.signal(SIGTERM);
  REQUIRE(first.eventually_logs("draining"));
  Client early(path);
  const int waiting = early.start({"() => 'new'"});
  held.release();
  check_outcome(held.outcome(), {.value = R"("old")"});
  CHECK(first.wait().status == 0);

  const Daemon second(options);
  check_outcome(early.result(waiting), {.value = R"("new")"});
}

}  // namespace sandboxd::test
