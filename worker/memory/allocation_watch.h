#pragma once

#include <cstddef>

// Evidence that memory was refused. V8 and ICU turn a refusal into an ordinary exception or a fault, and only
// this tells those from a script's own exception or a real crash.
namespace sandboxd {

void note_allocation(std::size_t bytes, bool granted);

// Whether a request was refused and not granted on a second try. Safe in a signal handler.
bool allocation_was_refused();

void forget_refused_allocation();

}  // namespace sandboxd
