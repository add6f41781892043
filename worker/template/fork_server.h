#pragma once

#include "base/os/descriptor.h"
#include "policy/confinement/confine.h"
#include "worker/job/runner.h"

namespace sandboxd {

// The template's whole life once it is warm: it forks a worker for each request, until the supervisor closes
// the socket. `memory_status` is this process's /proc/self/statm, opened before confinement.
Result<> serve_forks(const Confinement& confinement, Runner& runner, const AddressSpace& space,
                     const Rewinder::Seed& seed, Descriptor memory_status, bool has_sql);

}  // namespace sandboxd
