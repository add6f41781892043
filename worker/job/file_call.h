#pragma once

#include "worker/job/channel.h"
#include "worker/job/natives.h"

namespace sandboxd {

// `host.callFile` of guest/host.d.ts: sends a FileCall, and returns once its reply has come.
void call_file(Channel& channel, const NativeCall& call);

}  // namespace sandboxd
