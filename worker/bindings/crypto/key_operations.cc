// What asymmetric keys do: sign, verify, encrypt and agree on a secret.

#include <array>
#include <vector>

#include "worker/bindings/crypto/support.h"

namespace sandboxd {
namespace {

// Null after throwing. The arguments start with the key and the parameters.
template <auto begin>
OwnedKeyContext begin_operation(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  EVP_PKEY* key = Keys::find(call);
  if (key == nullptr) return nullptr;
  OwnedKeyContext context(::EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr));
  const bool has_begun =
      context && begin(context.get()) == 1 &&
      (parameters->key == nullptr || ::EVP_PKEY_CTX_set_params(context.get(), parameters.get()) == 1);
  return succeeded(has_begun) ? std::move(context) : nullptr;
}

// `write` says how much room it needs when it is given none.
void return_output(const NativeCall& call, auto write) {
  std::size_t size = 0;
  if (!succeeded(write(nullptr, &size) == 1)) return;
  std::vector<unsigned char> output(size + 1);
  if (succeeded(write(output.data(), &size) == 1)) return_copy(call, std::span(output).first(size));
}

template <auto begin, auto transform>
void transform_with_key(const NativeCall& call) {
  const OwnedKeyContext context = begin_operation<begin>(call);
  if (!context) return;
  const Octets input = octets_in(call[2]);
  return_output(call, [&](unsigned char* output, std::size_t* size) {
    return transform(context.get(), output, size, input.data(), input.size());
  });
}

void verify_digest(const NativeCall& call) {
  const OwnedKeyContext context = begin_operation<::EVP_PKEY_verify_init>(call);
  if (!context) return;
  const Octets digest = octets_in(call[2]);
  const Octets signature = octets_in(call[3]);
  call.GetReturnValue().Set(::EVP_PKEY_verify(context.get(), signature.data(), signature.size(),
                                              digest.data(), digest.size()) == 1);
  ::ERR_clear_error();
}

// For the algorithms that take a whole message and no hash of it, as Ed25519 does.
template <auto begin>
Owned<EVP_MD_CTX, ::EVP_MD_CTX_free> begin_message(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  EVP_PKEY* key = Keys::find(call);
  Owned<EVP_MD_CTX, ::EVP_MD_CTX_free> context(::EVP_MD_CTX_new());
  const bool has_begun = key != nullptr && succeeded(begin(context.get(), nullptr, nullptr, nullptr, nullptr,
                                                           key, parameters.get()) == 1);
  return has_begun ? std::move(context) : nullptr;
}

void sign_message(const NativeCall& call) {
  const auto context = begin_message<::EVP_DigestSignInit_ex>(call);
  if (!context) return;
  const Octets message = octets_in(call[2]);
  return_output(call, [&](unsigned char* output, std::size_t* size) {
    return ::EVP_DigestSign(context.get(), output, size, message.data(), message.size());
  });
}

void verify_message(const NativeCall& call) {
  const auto context = begin_message<::EVP_DigestVerifyInit_ex>(call);
  if (!context) return;
  const Octets message = octets_in(call[2]);
  const Octets signature = octets_in(call[3]);
  call.GetReturnValue().Set(::EVP_DigestVerify(context.get(), signature.data(), signature.size(),
                                               message.data(), message.size()) == 1);
  ::ERR_clear_error();
}

void agree_on_secret(const NativeCall& call) {
  const OwnedKeyContext context = begin_operation<::EVP_PKEY_derive_init>(call);
  EVP_PKEY* peer = context ? Keys::find(call, 2) : nullptr;
  if (peer == nullptr || !succeeded(::EVP_PKEY_derive_set_peer(context.get(), peer) == 1)) return;
  return_output(call, [&](unsigned char* output, std::size_t* size) {
    return ::EVP_PKEY_derive(context.get(), output, size);
  });
}

constexpr auto kKeyOperationNatives = std::to_array<Native>({
    {"agreeOnSecret", agree_on_secret},
    {"decryptWithKey", transform_with_key<::EVP_PKEY_decrypt_init, ::EVP_PKEY_decrypt>},
    {"encryptWithKey", transform_with_key<::EVP_PKEY_encrypt_init, ::EVP_PKEY_encrypt>},
    {"recoverSigned", transform_with_key<::EVP_PKEY_verify_recover_init, ::EVP_PKEY_verify_recover>},
    {"signDigest", transform_with_key<::EVP_PKEY_sign_init, ::EVP_PKEY_sign>},
    {"signMessage", sign_message},
    {"verifyDigest", verify_digest},
    {"verifyMessage", verify_message},
});

}  // namespace

std::span<const Native> key_operation_natives() {
  return kKeyOperationNatives;
}

}  // namespace sandboxd
