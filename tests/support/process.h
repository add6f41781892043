#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/accounts.h"
#include "base/os/descriptor.h"

namespace sandboxd::test {

// Neither root nor the workers' user. Only a test that is root can become it.
constexpr Account kOrdinaryUser{.uid = 54321, .gid = 54321};

bool is_root();

// Whether scripts/test-sanitized has put its own sandboxd and sandboxctl in place of the ordinary ones.
bool is_sanitized();

// The path of one of the project's programs.
std::string program(std::string_view name);

struct Command {
  // The program's path, then its arguments.
  std::vector<std::string> words;
  std::string input;
  // NAME=VALUE. Nothing is inherited but PATH.
  std::vector<std::string> environment;
  std::optional<Account> user;
  // The working folder, where it matters.
  std::string folder;
};

struct Finished {
  // As a shell gives it: 128 + the signal for a process that was killed.
  int status = 0;
  std::string out;
  std::string err;
};

// A child in a process group of its own. It is killed when this is destroyed, or when the test dies.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  // What it has written so far.
  std::string out() const;
  std::string err() const;

  void signal(int number);
  bool running();
  // Throws if it does not end in time.
  Finished wait();

 private:
  Descriptor out_;
  Descriptor err_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

Finished run(const Command& command);

}  // namespace sandboxd::test
