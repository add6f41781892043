#include "worker/bindings/crypto/crypto.h"

#include <openssl/crypto.h>
#include <openssl/decoder.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include "base/os/random.h"
#include "worker/bindings/crypto/support.h"
#include "worker/engine/native_memory.h"

namespace sandboxd {
namespace {

int draw_from_kernel(unsigned char* bytes, int count) {
  fill_random(std::as_writable_bytes(std::span(bytes, static_cast<std::size_t>(count))));
  return 1;
}

// libcrypto's own generators keep their state in memory, which a fork copies and a rewind puts back.
void use_kernel_randomness() {
#pragma GCC diagnostic push
  // What replaces this is a provider, which still draws through a generator object of libcrypto's.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  static constexpr RAND_METHOD kKernel{
      .bytes = draw_from_kernel, .pseudorand = draw_from_kernel, .status = [] { return 1; }};
  if (::RAND_set_rand_method(&kKernel) != 1) std::abort();
#pragma GCC diagnostic pop
}

void count_memory() {
  const int is_set = ::CRYPTO_set_mem_functions(
      [](std::size_t bytes, const char*, int) { return allocate_native(bytes); },
      [](void* memory, std::size_t bytes, const char*, int) { return reallocate_native(memory, bytes); },
      [](void* memory, const char*, int) { free_native(memory); });
  // It is refused once libcrypto has allocated anything.
  if (is_set != 1) std::abort();
}

// The first look-up of each kind of algorithm builds a table of all of them, which takes longer than most
// jobs.
void build_tables() {
  ::EVP_MD_free(::EVP_MD_fetch(nullptr, "SHA2-256", nullptr));
  ::EVP_MAC_free(::EVP_MAC_fetch(nullptr, "HMAC", nullptr));
  ::EVP_KDF_free(::EVP_KDF_fetch(nullptr, "HKDF", nullptr));
  ::EVP_CIPHER_free(::EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr));
  ::EVP_KEYMGMT_free(::EVP_KEYMGMT_fetch(nullptr, "EC", nullptr));
  ::EVP_SIGNATURE_free(::EVP_SIGNATURE_fetch(nullptr, "ECDSA", nullptr));
  ::OSSL_DECODER_free(::OSSL_DECODER_fetch(nullptr, "EC", nullptr));
}

}  // namespace

v8::Local<v8::Object> start_crypto(v8::Isolate* isolate) {
  count_memory();
  ::OPENSSL_init_crypto(
      OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr);
  use_kernel_randomness();
  build_tables();
  const v8::Local<v8::Object> functions = v8::Object::New(isolate);
  for (const auto natives :
       {cipher_natives(), digest_natives(), key_natives(), key_format_natives(), key_operation_natives()})
    install_natives(isolate, functions, natives);
  return functions;
}

}  // namespace sandboxd
