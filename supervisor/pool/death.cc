#include "supervisor/pool/death.h"

#include <csignal>

namespace sandboxd {

DeathCause Death::cause() const {
  if (exit.signal == SIGKILL && oom && oom->killed)
    return oom->own_cap_hit ? DeathCause::OomOwnCap : DeathCause::OomHost;
  if (exit.signal == SIGSYS) return DeathCause::Violation;
  return exit.signal == SIGKILL || exit.signal == SIGTERM ? DeathCause::Killed : DeathCause::Crash;
}

}  // namespace sandboxd
