#pragma once

#include <string_view>

#include <v8-isolate.h>

#include "worker/channel/channel.h"

namespace sandboxd {

// Tells the supervisor when the process is about to die because the script ran out of memory. Any other fatal
// error goes on to kill it, and is a crash. `channel` must last as long as the process.
void report_fatal_memory_errors(v8::Isolate* isolate, const Channel& channel);

// For a template, which has no job to fail: it writes `packet` to `socket` instead. -1 undoes it.
void set_failure_report(int socket, std::string_view packet);

}  // namespace sandboxd
