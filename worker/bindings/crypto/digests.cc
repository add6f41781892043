// Hashes, HMAC and key derivation.

#include <openssl/kdf.h>

#include <array>
#include <vector>

#include <v8-container.h>

#include "worker/bindings/crypto/support.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using OwnedDigest = Owned<EVP_MD, ::EVP_MD_free>;
using OwnedHash = Owned<EVP_MD_CTX, ::EVP_MD_CTX_free>;
using OwnedHmac = Owned<EVP_MAC_CTX, ::EVP_MAC_CTX_free>;
using Hashes = Handles<OwnedHash>;
using Hmacs = Handles<OwnedHmac>;

// Only the older look-up knows such names as RSA-SHA256.
OwnedDigest find_digest(const std::string& name) {
  const EVP_MD* known = ::EVP_get_digestbyname(name.c_str());
  OwnedDigest digest(
      ::EVP_MD_fetch(nullptr, known != nullptr ? ::EVP_MD_get0_name(known) : name.c_str(), nullptr));
  ::ERR_clear_error();
  return digest;
}

void describe_digest(const NativeCall& call) {
  const OwnedDigest digest = find_digest(name_in(call[0]));
  if (!digest || ::EVP_MD_is_a(digest.get(), "NULL") == 1) return;
  v8::Isolate* isolate = call.GetIsolate();
  auto facts = std::to_array<v8::Local<v8::Value>>({
      to_js(isolate, ::EVP_MD_get0_name(digest.get())),
      v8::Integer::New(isolate, ::EVP_MD_get_size(digest.get())),
      v8::Boolean::New(isolate, (::EVP_MD_get_flags(digest.get()) & EVP_MD_FLAG_XOF) != 0),
  });
  call.GetReturnValue().Set(v8::Array::New(isolate, facts.data(), facts.size()));
}

void list_digests(const NativeCall& call) {
  std::string names;
  ::EVP_MD_do_all_sorted(
      [](const EVP_MD*, const char* name, const char*, void* list) { add_name(name, list); }, &names);
  ::EVP_MD_do_all_provided(
      nullptr, [](EVP_MD* digest, void* list) { ::EVP_MD_names_do_all(digest, add_name, list); }, &names);
  call.GetReturnValue().Set(to_js(call.GetIsolate(), names));
}

void open_hash(const NativeCall& call) {
  const OwnedDigest digest(::EVP_MD_fetch(nullptr, name_in(call[0]).c_str(), nullptr));
  OwnedHash hash(::EVP_MD_CTX_new());
  if (succeeded(digest && ::EVP_DigestInit_ex2(hash.get(), digest.get(), nullptr) == 1))
    Hashes::give(call, std::move(hash));
}

void copy_hash(const NativeCall& call) {
  const EVP_MD_CTX* hash = Hashes::find(call);
  OwnedHash copy(::EVP_MD_CTX_new());
  if (hash != nullptr && succeeded(::EVP_MD_CTX_copy_ex(copy.get(), hash) == 1))
    Hashes::give(call, std::move(copy));
}

void update_hash(const NativeCall& call) {
  const Octets input = octets_in(call[1]);
  if (EVP_MD_CTX* hash = Hashes::find(call))
    succeeded(::EVP_DigestUpdate(hash, input.data(), input.size()) == 1);
}

void finish_hash(const NativeCall& call) {
  EVP_MD_CTX* hash = Hashes::find(call);
  if (hash == nullptr) return;
  const Octets output = octets_in(call[1]);
  if ((::EVP_MD_get_flags(::EVP_MD_CTX_get0_md(hash)) & EVP_MD_FLAG_XOF) != 0) {
    succeeded(output.empty() || ::EVP_DigestFinalXOF(hash, output.data(), output.size()) == 1);
  } else {
    succeeded(std::cmp_equal(output.size(), ::EVP_MD_CTX_get_size(hash)) &&
              ::EVP_DigestFinal_ex(hash, output.data(), nullptr) == 1);
  }
  Hashes::close(call);
}

void open_hmac(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[0]);
  const Owned<EVP_MAC, ::EVP_MAC_free> algorithm(::EVP_MAC_fetch(nullptr, "HMAC", nullptr));
  OwnedHmac hmac(::EVP_MAC_CTX_new(algorithm.get()));
  const Octets key = octets_in(call[1]);
  if (succeeded(::EVP_MAC_init(hmac.get(), key.data(), key.size(), parameters.get()) == 1))
    Hmacs::give(call, std::move(hmac));
}

void update_hmac(const NativeCall& call) {
  const Octets input = octets_in(call[1]);
  if (EVP_MAC_CTX* hmac = Hmacs::find(call))
    succeeded(::EVP_MAC_update(hmac, input.data(), input.size()) == 1);
}

void finish_hmac(const NativeCall& call) {
  EVP_MAC_CTX* hmac = Hmacs::find(call);
  if (hmac == nullptr) return;
  const Octets output = octets_in(call[1]);
  std::size_t written = 0;
  succeeded(::EVP_MAC_final(hmac, output.data(), &written, output.size()) == 1);
  Hmacs::close(call);
}

void derive_bytes(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  const Owned<EVP_KDF, ::EVP_KDF_free> algorithm(::EVP_KDF_fetch(nullptr, name_in(call[0]).c_str(), nullptr));
  const Owned<EVP_KDF_CTX, ::EVP_KDF_CTX_free> derivation(::EVP_KDF_CTX_new(algorithm.get()));
  const Octets output = octets_in(call[2]);
  succeeded(derivation && (output.empty() || ::EVP_KDF_derive(derivation.get(), output.data(), output.size(),
                                                              parameters.get()) == 1));
}

void are_equal(const NativeCall& call) {
  const Octets first = octets_in(call[0]);
  const Octets second = octets_in(call[1]);
  call.GetReturnValue().Set(first.size() == second.size() &&
                            ::CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0);
}

constexpr auto kDigestNatives = std::to_array<Native>({
    {"areEqual", are_equal},
    {"copyHash", copy_hash},
    {"deriveBytes", derive_bytes},
    {"describeDigest", describe_digest},
    {"finishHash", finish_hash},
    {"finishHmac", finish_hmac},
    {"listDigests", list_digests},
    {"openHash", open_hash},
    {"openHmac", open_hmac},
    {"updateHash", update_hash},
    {"updateHmac", update_hmac},
});

}  // namespace

std::span<const Native> digest_natives() {
  return kDigestNatives;
}

}  // namespace sandboxd
