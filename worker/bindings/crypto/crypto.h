#pragma once

#include <v8-object.h>

namespace sandboxd {

// Starts libcrypto, and gives the functions that guest/modules/crypto/natives.d.ts describes.
v8::Local<v8::Object> start_crypto(v8::Isolate* isolate);

}  // namespace sandboxd
