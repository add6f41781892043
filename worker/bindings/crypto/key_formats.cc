// Asymmetric keys as PEM and DER.

#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <climits>

#include "worker/bindings/crypto/support.h"

namespace sandboxd {
namespace {

// Without a callback, libcrypto would ask a terminal.
int give_passphrase(char* target, int room, int /*verifies*/, void* passphrase) {
  if (passphrase == nullptr) return -1;
  const Octets octets = *static_cast<Octets*>(passphrase);
  if (std::cmp_greater(octets.size(), room)) return -1;
  std::ranges::copy(octets, target);
  return static_cast<int>(octets.size());
}

EVP_PKEY* read_certificate_key(BIO* source) {
  const Owned<X509, ::X509_free> certificate(::PEM_read_bio_X509(source, nullptr, give_passphrase, nullptr));
  return certificate ? ::X509_get_pubkey(certificate.get()) : nullptr;
}

EVP_PKEY* read_key(BIO* source, Octets input, std::string_view kind, Octets* passphrase) {
  const unsigned char* cursor = input.data();
  const auto size = static_cast<long>(input.size());
  if (kind == "pem public") return ::PEM_read_bio_PUBKEY(source, nullptr, give_passphrase, nullptr);
  if (kind == "pem private") return ::PEM_read_bio_PrivateKey(source, nullptr, give_passphrase, passphrase);
  if (kind == "pem certificate") return read_certificate_key(source);
  if (kind == "spki") return ::d2i_PUBKEY(nullptr, &cursor, size);
  if (kind == "pkcs1 public") return ::d2i_PublicKey(EVP_PKEY_RSA, nullptr, &cursor, size);
  if (kind == "pkcs1") return ::d2i_PrivateKey(EVP_PKEY_RSA, nullptr, &cursor, size);
  if (kind == "sec1") return ::d2i_PrivateKey(EVP_PKEY_EC, nullptr, &cursor, size);
  if (kind == "pkcs8 encrypted")
    return ::d2i_PKCS8PrivateKey_bio(source, nullptr, give_passphrase, passphrase);
  const Owned<PKCS8_PRIV_KEY_INFO, ::PKCS8_PRIV_KEY_INFO_free> info(
      ::d2i_PKCS8_PRIV_KEY_INFO_bio(source, nullptr));
  return info ? ::EVP_PKCS82PKEY(info.get()) : nullptr;
}

void decode_key(const NativeCall& call) {
  const Octets input = octets_in(call[0]);
  Octets passphrase = octets_in(call[2]);
  if (!succeeded(input.size() <= INT_MAX)) return;
  const Owned<BIO, ::BIO_free> source(::BIO_new_mem_buf(input.data(), static_cast<int>(input.size())));
  OwnedKey key(
      read_key(source.get(), input, name_in(call[1]), call[2]->IsUndefined() ? nullptr : &passphrase));
  if (succeeded(key != nullptr)) Keys::give(call, std::move(key));
}

void encode_key(const NativeCall& call) {
  const EVP_PKEY* key = Keys::find(call);
  if (key == nullptr) return;
  // The encoder keeps pointers to these.
  const std::string format = name_in(call[2]);
  const std::string structure = name_in(call[3]);
  const Owned<OSSL_ENCODER_CTX, ::OSSL_ENCODER_CTX_free> encoder(
      ::OSSL_ENCODER_CTX_new_for_pkey(key, call[1]->IsTrue() ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY,
                                      format.c_str(), structure.c_str(), nullptr));
  const Octets passphrase = octets_in(call[5]);
  unsigned char* output = nullptr;
  std::size_t size = 0;
  if (succeeded(
          encoder &&
          (!call[4]->IsString() ||
           (::OSSL_ENCODER_CTX_set_cipher(encoder.get(), name_in(call[4]).c_str(), nullptr) == 1 &&
            ::OSSL_ENCODER_CTX_set_passphrase(encoder.get(), passphrase.data(), passphrase.size()) == 1)) &&
          ::OSSL_ENCODER_to_data(encoder.get(), &output, &size) == 1))
    return_copy(call, {output, size});
  OPENSSL_free(output);
}

constexpr auto kKeyFormatNatives =
    std::to_array<Native>({{"decodeKey", decode_key}, {"encodeKey", encode_key}});

}  // namespace

std::span<const Native> key_format_natives() {
  return kKeyFormatNatives;
}

}  // namespace sandboxd
