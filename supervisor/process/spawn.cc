#include "supervisor/process/spawn.h"

#include <fcntl.h>

#include <array>

#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>

namespace sandboxd {
namespace {

namespace process = boost::process::v2;

// A Boost.Process initializer. on_exec_setup runs in the child, which still shares this process's memory.
struct BareInheritance {
  const SpawnRequest& request;
  std::array<const char*, 2> environment{request.variable, nullptr};

  template <typename Launcher>
  boost::system::error_code on_setup(Launcher& launcher, const process::filesystem::path&,
                                     const char* const*) {
    launcher.env = environment.data();
    launcher.fd_whitelist.push_back(request.socket_number);
    return {};
  }

  template <typename Launcher>
  boost::system::error_code on_exec_setup(Launcher&, const process::filesystem::path&,
                                          const char* const*) const {
    const bool placed =
        ::dup2(request.output, STDOUT_FILENO) >= 0 && ::dup2(request.output, STDERR_FILENO) >= 0 &&
        ::dup2(request.output, STDIN_FILENO) >= 0 && ::dup2(request.socket, request.socket_number) >= 0 &&
        ::fcntl(request.socket_number, F_SETFD, 0) == 0;
    return {placed ? 0 : errno, boost::system::system_category()};
  }
};

}  // namespace

Result<pid_t> spawn(EventLoop& loop, const SpawnRequest& request) {
  // vfork, so that starting a template costs the same however much the supervisor is holding.
  process::posix::vfork_launcher launcher;
  boost::system::error_code error;
  auto child = launcher(loop.context(), error, process::filesystem::path(request.program), request.arguments,
                        BareInheritance{request});
  if (error) return failure("cannot start {}: {}", request.program, error.message());
  const pid_t pid = child.id();
  child.detach();
  return pid;
}

}  // namespace sandboxd
