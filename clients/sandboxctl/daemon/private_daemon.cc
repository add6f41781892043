#include "clients/sandboxctl/daemon/private_daemon.h"

#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <vector>

#include "base/os/files.h"
#include "clients/sandboxctl/io/child.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "ipc/unix_socket.h"

namespace sandboxd::cli {
namespace {

constexpr const char* kSocketName = "/sandboxd.sock";

Result<std::string> make_folder_in(std::string_view parent) {
  std::string folder = text("{}/sandboxctl-XXXXXX", parent);
  RETURN_IF_FAILED(unix_address(folder + kSocketName));
  if (::mkdtemp(folder.data()) == nullptr) return system_failure("cannot create a folder in", parent);
  return folder;
}

// $TMPDIR may be too long for a socket's address, or missing.
Result<std::string> make_folder() {
  if (const char* parent = std::getenv("TMPDIR"); parent != nullptr && parent[0] == '/') {
    if (auto folder = make_folder_in(parent)) return folder;
  }
  return make_folder_in("/tmp");
}

std::string daemon_program() {
  const std::string beside = program_folder() + "/sandboxd";
  return ::access(beside.c_str(), X_OK) == 0 ? beside : "sandboxd";
}

}  // namespace

Result<std::unique_ptr<PrivateDaemon>> PrivateDaemon::start(std::span<const std::string> settings) {
  auto folder = make_folder();
  RETURN_IF_FAILED(folder);
  auto daemon = std::make_unique<PrivateDaemon>();
  daemon->folder_ = std::move(*folder);
  RETURN_IF_FAILED(daemon->spawn(settings));
  RETURN_IF_FAILED(daemon->await_ready());
  return daemon;
}

PrivateDaemon::~PrivateDaemon() {
  stop();
  // The daemon removes these itself, unless it failed.
  ::unlink(socket_path().c_str());
  ::rmdir(folder_.c_str());
}

std::string PrivateDaemon::socket_path() const {
  return folder_ + kSocketName;
}

Result<> PrivateDaemon::spawn(std::span<const std::string> settings) {
  std::vector<std::string> arguments{daemon_program(), "--private",   "--socket", socket_path(),
                                     "--set",          "pool.warm=1", "--set",    "log.level=error"};
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  // A Ctrl-C that reached the daemon would make it drain, not abort.
  auto child = spawn_piped({std::move(arguments)});
  if (!child && errno == ENOENT)
    return failure("cannot find sandboxd, neither in {} nor on PATH", program_folder());
  RETURN_IF_FAILED(child);
  pid_ = child->pid;
  stdin_ = std::move(child->input);
  stdout_ = std::move(child->output);
  return {};
}

Result<> PrivateDaemon::await_ready() {
  pollfd readable{.fd = stdout_.get(), .events = POLLIN};
  RETURN_IF_FAILED(wait_for({&readable, 1}));
  if ((readable.revents & POLLIN) != 0) return {};
  const int status = stop();
  if (WIFSIGNALED(status)) return failure("the private daemon died of signal {}", WTERMSIG(status));
  return failure("the private daemon did not start: it exited with status {}", WEXITSTATUS(status));
}

int PrivateDaemon::stop() {
  stdin_.reset();
  int status = 0;
  if (const pid_t pid = std::exchange(pid_, -1); pid > 0) TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
  return status;
}

}  // namespace sandboxd::cli
