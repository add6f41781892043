#pragma once

#include "base/result.h"

namespace sandboxd {

// Moves this process, which must have one thread, into new user, mount, network, IPC and UTS namespaces
// with an empty, read-only root. It then holds every capability there, and must drop them.
//
// There is no pid namespace: the supervisor has to be the parent of every worker.
Result<> enter_namespaces();

// Tries the whole sequence in a child. Some hosts grant the namespaces and then refuse the mounts, and a
// process cannot go back.
Result<> probe_namespaces();

}  // namespace sandboxd
