#pragma once

#include <string_view>

#include <v8-isolate.h>

#include "worker/channel/channel.h"

namespace sandboxd {

// Tells the supervisor why the process is about to die: the script ran out of memory, or made V8 give up, or
// a forbidden call was made. Any other fatal error is a crash. The references must last as long as the
// process.
void report_fatal_errors(v8::Isolate* isolate, const Channel& channel, const bool& job_has_ended);

// For a template, which has no job to fail: it writes `packet` to `socket` instead. -1 undoes it.
void set_failure_report(int socket, std::string_view packet);

}  // namespace sandboxd
