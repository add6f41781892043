#include "tests/probe/probe.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/os/files.h"
#include "ipc/frames.h"
#include "ipc/unix_socket.h"
#include "policy/confinement/confine.h"
#include "policy/confinement/rlimits.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

// Returns in the process that is to make the attempt.
Result<> confine(Stage stage, const Confinement::Plan& plan) {
  if (stage == Stage::Unconfined) return limit_template();
  const auto confinement = Confinement::enter_as_template(plan);
  RETURN_IF_FAILED(confinement);
  if (stage == Stage::Template) return {};
  const pid_t worker = Confinement::fork_worker();
  if (worker < 0) return system_failure("fork_worker");
  if (worker > 0) ::_exit(0);
  return confinement->enter_as_worker({});
}

int reap(pid_t child) {
  int status = 0;
  if (::waitpid(child, &status, 0) != child) must<void>(system_failure("waitpid"));
  return status;
}

}  // namespace

std::string probe(Stage stage, LayerMode namespaces, const Attempt& attempt) {
  const Confinement::Plan plan{namespaces, must(find_user(Config().confinement.user)), ::getpid()};
  auto [reader, writer] = must(socket_pair(SOCK_STREAM));
  const pid_t child = ::fork();
  if (child < 0) must<void>(system_failure("fork"));
  if (child == 0) {
    std::signal(SIGSEGV, SIG_DFL);
    // The pid is sent once confinement is complete, so a death on the way cannot pass for a refusal.
    const Result<> confined = confine(stage, plan);
    std::ignore = write_all(writer.get(), confined ? bytes_of(::getpid()) : confined.error());
    ::_exit(confined && attempt() >= 0 ? 0 : errno);
  }
  writer.reset();
  const std::string report = must(read_all(reader.get(), "the probe", kMiB));
  int status = reap(child);
  if (report.size() != sizeof(pid_t)) throw std::runtime_error("the probe was not confined: " + report);
  if (stage == Stage::Worker) status = reap(from_bytes<pid_t>(report));
  if (WIFSIGNALED(status)) return killed_by(WTERMSIG(status));
  return status == 0 ? kSucceeded : failed_with(WEXITSTATUS(status));
}

std::string failed_with(int error) {
  return text("failed: {}", std::strerror(error));
}

std::string killed_by(int signal) {
  return text("killed: {}", ::strsignal(signal));
}

}  // namespace sandboxd::test
