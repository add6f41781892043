#include "clients/sandboxctl/io/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace sandboxd::cli {
namespace {

Result<> make_pipe(Descriptor& reader, Descriptor& writer) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("pipe");
  reader.reset(ends[0]);
  writer.reset(ends[1]);
  return {};
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void inherit_variables(std::vector<std::string>& variables) {
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view variable = *own;
    const std::string_view start = variable.substr(0, variable.find('=') + 1);
    // With it, another program could act as this caller.
    if (start == "SANDBOXD_TOKEN=") continue;
    if (std::ranges::none_of(variables, [&](const std::string& given) { return given.starts_with(start); }))
      variables.emplace_back(variable);
  }
}

}  // namespace

Result<PipedChild> spawn_piped(ChildCommand command) {
  PipedChild child;
  Descriptor input;
  Descriptor output;
  RETURN_IF_FAILED(make_pipe(input, child.input));
  RETURN_IF_FAILED(make_pipe(child.output, output));
  inherit_variables(command.variables);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  if (command.folder) ::posix_spawn_file_actions_addchdir_np(&actions, command.folder->c_str());
  // What this process ignores or blocks for its own sake must not be inherited.
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const std::string& program = command.arguments.front();
  const int error =
      ::posix_spawnp(&child.pid, program.c_str(), &actions, &attributes,
                     pointers_to(command.arguments).data(), pointers_to(command.variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  errno = error;
  return system_failure("cannot start", program + (command.folder ? " in " + *command.folder : ""));
}

}  // namespace sandboxd::cli
