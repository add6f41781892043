#include "tests/support/process.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/os/files.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

// A file rather than a pipe, so that a child never waits for the test to read.
Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(::memfd_create("test", MFD_CLOEXEC));
  must(write_all(file.get(), content));
  ::lseek(file.get(), 0, SEEK_SET);
  ::fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string content_of(const Descriptor& file) {
  return must(read_file(text("/proc/self/fd/{}", file.get()), kGiB));
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t at = 0; at < strings.size(); ++at) pointers[at] = const_cast<char*>(strings[at].c_str());
  return pointers;
}

bool keep_right_to_read() {
  constexpr std::uint32_t kRead = CAP_TO_MASK(CAP_DAC_READ_SEARCH);
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{{{kRead, kRead, kRead}}};
  return ::syscall(SYS_capset, &header, sets.data()) == 0 &&
         ::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_READ_SEARCH, 0, 0) == 0;
}

bool become(Account user) {
  if (::prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) != 0 || ::setgroups(0, nullptr) != 0 ||
      ::setresgid(user.gid, user.gid, user.gid) != 0 || ::setresuid(user.uid, user.uid, user.uid) != 0) {
    return false;
  }
  // The build may lie in a folder that only root can enter.
  return ::access(PROGRAM_FOLDER, X_OK) == 0 || keep_right_to_read();
}

const char* sanitized_folder() {
  return std::getenv("SANDBOXD_SANITIZED_BIN");
}

}  // namespace

bool is_root() {
  return ::geteuid() == 0;
}

bool is_sanitized() {
  return sanitized_folder() != nullptr;
}

std::string program(std::string_view name) {
  const bool is_replaced = is_sanitized() && (name == "sandboxd" || name == "sandboxctl");
  return text("{}/{}", is_replaced ? sanitized_folder() : PROGRAM_FOLDER, name);
}

Process::Process(const Command& command) : out_(memory_file()), err_(memory_file()) {
  const Descriptor input = memory_file(command.input);
  std::vector<std::string> environment = command.environment;
  if (const char* path = std::getenv("PATH")) environment.push_back(text("PATH={}", path));
  const auto arguments = pointers_to(command.words);
  const auto variables = pointers_to(environment);

  pid_ = ::fork();
  if (pid_ < 0) must<void>(system_failure("fork"));
  if (pid_ > 0) {
    // Both sides set it, so that the group exists whichever runs first.
    ::setpgid(pid_, pid_);
    return;
  }
  if (::dup2(input.get(), STDIN_FILENO) >= 0 && ::dup2(out_.get(), STDOUT_FILENO) >= 0 &&
      ::dup2(err_.get(), STDERR_FILENO) >= 0 && ::setpgid(0, 0) == 0 &&
      (command.folder.empty() || ::chdir(command.folder.c_str()) == 0) &&
      (!command.user || become(*command.user)) && ::prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) == 0) {
    ::execvpe(arguments[0], arguments.data(), variables.data());
  }
  std::perror(arguments[0]);
  ::_exit(127);
}

Process::~Process() {
  if (!running()) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string Process::out() const {
  return content_of(out_);
}

std::string Process::err() const {
  return content_of(err_);
}

void Process::signal(int number) {
  if (running()) ::kill(pid_, number);
}

bool Process::running() {
  if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_)
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return !status_;
}

Finished Process::wait() {
  if (!eventually([this] { return !running(); })) throw std::runtime_error("it does not end: " + err());
  return {*status_, out(), err()};
}

Finished run(const Command& command) {
  return Process(command).wait();
}

}  // namespace sandboxd::test
