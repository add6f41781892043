#include "supervisor/process/children.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

#include "base/os/files.h"
#include "base/result.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

std::int64_t to_microseconds(timeval time) {
  return time.tv_sec * std::micro::den + time.tv_usec;
}

}  // namespace

std::string signal_name(int signal) {
  const char* name = ::sigabbrev_np(signal);
  return name != nullptr ? text("SIG{}", name) : text("SIG{}", signal);
}

std::string Exit::describe() const {
  return signal != 0 ? text("was killed by {}", signal_name(signal)) : text("exited with status {}", status);
}

Children::Children(EventLoop& loop, std::function<void(std::string_view)> report)
    : report_(std::move(report)), signals_(loop, {SIGCHLD}, [this] { reap(); }) {}

bool Children::watch(pid_t pid, const Handlers& handlers) {
  siginfo_t ignored;
  if (pid <= 0 || ::waitid(P_PID, pid, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
  return watched_.try_emplace(pid, handlers).second;
}

void Children::abandon(pid_t pid) {
  send_signal(pid, SIGKILL);
  if (const auto child = watched_.find(pid); child != watched_.end()) child->second = {};
}

void Children::send_signal(pid_t pid, int signal) const {
  if (!watched_.contains(pid) || ::kill(pid, signal) == 0) return;
  const char* reason = std::strerror(errno);
  report_(text("cannot send {} to the child {}: {}", signal_name(signal), pid, reason));
}

std::optional<std::int64_t> Children::cpu_us(pid_t pid) const {
  clockid_t clock{};
  timespec used{};
  if (!watched_.contains(pid) || ::clock_getcpuclockid(pid, &clock) != 0 ||
      ::clock_gettime(clock, &used) != 0)
    return std::nullopt;
  return used.tv_sec * std::micro::den + used.tv_nsec / 1000;
}

std::optional<std::int64_t> Children::resident_bytes(pid_t pid) const {
  if (!watched_.contains(pid)) return std::nullopt;
  const std::string sizes = read_file(text("/proc/{}/statm", pid)).value_or("");
  const auto fields = split(sizes, " ");
  if (fields.size() < 2) return std::nullopt;
  return parse_integer(fields[1]).transform(
      [](std::int64_t pages) { return pages * ::sysconf(_SC_PAGESIZE); });
}

bool Children::is_sleeping(pid_t pid) const {
  return watched_.contains(pid) && read_file(text("/proc/{}/stat", pid)).value_or("").contains(") S ");
}

void Children::reap() {
  int status = 0;
  rusage used{};
  for (pid_t pid = 0; (pid = ::wait4(-1, &status, WNOHANG | WUNTRACED, &used)) > 0;) {
    const auto child = watched_.find(pid);
    if (child == watched_.end()) continue;
    const Handlers handlers = child->second;
    if (WIFSTOPPED(status)) {
      if (handlers.on_stop) handlers.on_stop();
      continue;
    }
    watched_.erase(child);
    if (!handlers.on_exit) continue;
    handlers.on_exit({.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                      .status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                      .cpu_us = to_microseconds(used.ru_utime) + to_microseconds(used.ru_stime),
                      .peak_rss_kb = used.ru_maxrss});
  }
}

void Children::end_all() {
  for (const auto& child : watched_) abandon(child.first);
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  for (reap(); !watched_.empty() && Clock::now() < deadline; reap()) ::usleep(200);
}

}  // namespace sandboxd
