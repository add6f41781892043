#pragma once

#include "worker/bindings/natives.h"
#include "worker/channel/channel.h"

namespace sandboxd {

// `host.callFile` of guest/host.d.ts: sends a Call, and returns once its reply has come.
void call_file(Channel& channel, const NativeCall& call);

}  // namespace sandboxd
