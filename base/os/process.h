#pragma once

namespace sandboxd {

// Opens /dev/null as any of stdin, stdout and stderr that is closed. Otherwise a socket could get that
// number, and a log would be written to its peer. Call it first in main.
void fill_standard_descriptors();

// For a thread that works beside the event loop, whose signals they are. With SIGXFSZ blocked, a write past
// RLIMIT_FSIZE fails like any other, where it would kill.
void block_signals_in_this_thread();

}  // namespace sandboxd
