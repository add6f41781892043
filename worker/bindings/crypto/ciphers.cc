// Symmetric ciphers.

#include <array>
#include <climits>

#include <v8-container.h>

#include "worker/bindings/crypto/support.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using OwnedAlgorithm = Owned<EVP_CIPHER, ::EVP_CIPHER_free>;
using OwnedCipher = Owned<EVP_CIPHER_CTX, ::EVP_CIPHER_CTX_free>;
using Ciphers = Handles<OwnedCipher>;

constexpr std::size_t kLongestTag = 16;

void describe_cipher(const NativeCall& call) {
  const OwnedAlgorithm owner(::EVP_CIPHER_fetch(nullptr, name_in(call[0]).c_str(), nullptr));
  ::ERR_clear_error();
  const EVP_CIPHER* algorithm = owner.get();
  if (algorithm == nullptr || ::EVP_CIPHER_is_a(algorithm, "NULL") == 1) return;
  // These seal TLS records, and authenticate nothing in any other use.
  if (std::string_view(::EVP_CIPHER_get0_name(algorithm)).contains("HMAC")) return;
  v8::Isolate* isolate = call.GetIsolate();
  const int nid = ::EVP_CIPHER_get_nid(algorithm);
  auto facts = std::to_array<v8::Local<v8::Value>>({
      to_js(isolate, nid != NID_undef ? ::OBJ_nid2sn(nid) : ::EVP_CIPHER_get0_name(algorithm)),
      v8::Integer::New(isolate, nid),
      v8::Integer::New(isolate, ::EVP_CIPHER_get_mode(algorithm)),
      v8::Integer::New(isolate, ::EVP_CIPHER_get_key_length(algorithm)),
      v8::Integer::New(isolate, ::EVP_CIPHER_get_iv_length(algorithm)),
      v8::Integer::New(isolate, ::EVP_CIPHER_get_block_size(algorithm)),
      v8::Boolean::New(isolate, (::EVP_CIPHER_get_flags(algorithm) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0),
  });
  call.GetReturnValue().Set(v8::Array::New(isolate, facts.data(), facts.size()));
}

void list_ciphers(const NativeCall& call) {
  std::string names;
  ::EVP_CIPHER_do_all_provided(
      nullptr, [](EVP_CIPHER* cipher, void* list) { ::EVP_CIPHER_names_do_all(cipher, add_name, list); },
      &names);
  call.GetReturnValue().Set(to_js(call.GetIsolate(), names));
}

// CCM and OCB fix the length of the tag before they take the key.
bool set_lengths(EVP_CIPHER_CTX* cipher, std::size_t iv_bytes, v8::Local<v8::Value> tag_bytes) {
  const int mode = ::EVP_CIPHER_CTX_get_mode(cipher);
  const bool is_aead =
      (::EVP_CIPHER_get_flags(::EVP_CIPHER_CTX_get0_cipher(cipher)) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
  if (!is_aead) return true;
  if (iv_bytes > INT_MAX ||
      ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_IVLEN, static_cast<int>(iv_bytes), nullptr) != 1)
    return false;
  if (mode != EVP_CIPH_CCM_MODE && mode != EVP_CIPH_OCB_MODE) return true;
  return tag_bytes->IsInt32() && ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG,
                                                       tag_bytes.As<v8::Int32>()->Value(), nullptr) == 1;
}

void open_cipher(const NativeCall& call) {
  const OwnedAlgorithm algorithm(::EVP_CIPHER_fetch(nullptr, name_in(call[0]).c_str(), nullptr));
  const int encrypts = call[1]->IsTrue() ? 1 : 0;
  const Octets key = octets_in(call[2]);
  const Octets iv = octets_in(call[3]);
  OwnedCipher owner(::EVP_CIPHER_CTX_new());
  EVP_CIPHER_CTX* cipher = owner.get();
  // libcrypto reads as much key and IV as it expects.
  if (succeeded(algorithm &&
                ::EVP_CipherInit_ex2(cipher, algorithm.get(), nullptr, nullptr, encrypts, nullptr) == 1 &&
                set_lengths(cipher, iv.size(), call[4]) &&
                std::cmp_equal(key.size(), ::EVP_CIPHER_CTX_get_key_length(cipher)) &&
                std::cmp_equal(iv.size(), ::EVP_CIPHER_CTX_get_iv_length(cipher)) &&
                ::EVP_CipherInit_ex2(cipher, nullptr, key.data(), iv.empty() ? nullptr : iv.data(), encrypts,
                                     nullptr) == 1))
    Ciphers::give(call, std::move(owner));
}

void set_cipher_parameters(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  if (EVP_CIPHER_CTX* cipher = Ciphers::find(call))
    succeeded(::EVP_CIPHER_CTX_set_params(cipher, parameters.get()) == 1);
}

void add_associated_data(const NativeCall& call) {
  EVP_CIPHER_CTX* cipher = Ciphers::find(call);
  if (cipher == nullptr) return;
  const Octets data = octets_in(call[1]);
  int written = 0;
  // Without an output, any other kind of cipher would write through the null pointer.
  const bool is_aead =
      (::EVP_CIPHER_get_flags(::EVP_CIPHER_CTX_get0_cipher(cipher)) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
  succeeded(is_aead && data.size() <= INT_MAX &&
            (!call[2]->IsInt32() ||
             ::EVP_CipherUpdate(cipher, nullptr, &written, nullptr, call[2].As<v8::Int32>()->Value()) == 1) &&
            ::EVP_CipherUpdate(cipher, nullptr, &written, data.data(), static_cast<int>(data.size())) == 1);
}

// How much more than its input a step may write: a block that was held back, or a wrapped key's extra two.
std::size_t slack_of(const EVP_CIPHER_CTX* cipher) {
  return ::EVP_CIPHER_CTX_get_block_size(cipher) == 1 ? 0 : EVP_MAX_BLOCK_LENGTH;
}

void update_cipher(const NativeCall& call) {
  EVP_CIPHER_CTX* cipher = Ciphers::find(call);
  if (cipher == nullptr) return;
  const Octets input = octets_in(call[1]);
  const Octets output = octets_in(call[2]);
  int written = 0;
  if (succeeded(output.size() <= INT_MAX && output.size() >= input.size() + slack_of(cipher) &&
                ::EVP_CipherUpdate(cipher, output.data(), &written, input.data(),
                                   static_cast<int>(input.size())) == 1))
    call.GetReturnValue().Set(written);
}

void finish_cipher(const NativeCall& call) {
  EVP_CIPHER_CTX* cipher = Ciphers::find(call);
  if (cipher == nullptr) return;
  std::array<unsigned char, EVP_MAX_BLOCK_LENGTH + kLongestTag> output{};
  int written = 0;
  const int tag_bytes = call[1]->IsInt32() ? call[1].As<v8::Int32>()->Value() : 0;
  if (succeeded(tag_bytes >= 0 && std::cmp_less_equal(tag_bytes, kLongestTag) &&
                ::EVP_CipherFinal_ex(cipher, output.data(), &written) == 1 &&
                (tag_bytes == 0 || ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, tag_bytes,
                                                         output.data() + written) == 1)))
    return_copy(call, std::span(output).first(written + tag_bytes));
  Ciphers::close(call);
}

constexpr auto kCipherNatives = std::to_array<Native>({
    {"addAssociatedData", add_associated_data},
    {"describeCipher", describe_cipher},
    {"finishCipher", finish_cipher},
    {"listCiphers", list_ciphers},
    {"openCipher", open_cipher},
    {"setCipherParameters", set_cipher_parameters},
    {"updateCipher", update_cipher},
});

}  // namespace

std::span<const Native> cipher_natives() {
  return kCipherNatives;
}

}  // namespace sandboxd
