#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <memory>
#include <span>
#include <string>

#include "worker/bindings/handles.h"
#include "worker/bindings/natives.h"

// What the bindings of libcrypto share.
namespace sandboxd {

std::span<const Native> cipher_natives();
std::span<const Native> digest_natives();
std::span<const Native> key_natives();
std::span<const Native> key_format_natives();
std::span<const Native> key_operation_natives();

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

template <typename Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

using OwnedKey = Owned<EVP_PKEY, ::EVP_PKEY_free>;
using OwnedKeyContext = Owned<EVP_PKEY_CTX, ::EVP_PKEY_CTX_free>;
using OwnedParameters = Owned<OSSL_PARAM, ::OSSL_PARAM_free>;
using Keys = Handles<OwnedKey>;

using Octets = std::span<unsigned char>;

// Empty for anything but a view. Its pointer is never null, which libcrypto would take for "not given".
Octets octets_in(v8::Local<v8::Value> value);

// An algorithm's name, or the like. Empty for anything but a string.
std::string name_in(v8::Local<v8::Value> value);

// A callback for libcrypto's lists. It appends the name and a space to the std::string `list`.
void add_name(const char* name, void* list);

// From an object of numbers, BigInts, strings and views. A property that is undefined is left out.
OwnedParameters parameters_in(v8::Local<v8::Value> object);

// A copy, as a Uint8Array. Empty after an exception.
v8::MaybeLocal<v8::Value> copy_to_js(std::span<const unsigned char> octets);
void return_copy(const NativeCall& call, std::span<const unsigned char> octets);

// Gives `is_done`. If that is false, it has thrown libcrypto's oldest error, with `library` and `reason`.
bool succeeded(bool is_done);

}  // namespace sandboxd
