#pragma once

#include <sys/types.h>

#include "base/os/accounts.h"
#include "base/result.h"

namespace sandboxd {

// If this process is root, makes it `account`, with no other group.
Result<> leave_root(Account account);

// Root needs CAP_KILL to signal workers that have become another user, even with the parent-death signal.
Result<> check_can_kill_workers();

// Gives up every capability, and the means to gain any.
Result<> drop_capabilities();

// Keeps debuggers out and core dumps from being made: a piped core handler ignores RLIMIT_CORE.
Result<> hide_memory();

// Empties the environment, as /proc shows it too.
void clear_environment();

// Has the kernel kill this process when `parent` ends. A fork and a change of user both undo it.
Result<> die_with(pid_t parent);

}  // namespace sandboxd
