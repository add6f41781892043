// Asymmetric keys: making them, and reading their parts.

#include <openssl/ec.h>
#include <openssl/objects.h>

#include <array>
#include <cstring>
#include <tuple>
#include <vector>

#include "worker/bindings/crypto/support.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

OwnedKeyContext context_for_type(v8::Local<v8::Value> type) {
  return OwnedKeyContext(::EVP_PKEY_CTX_new_from_name(nullptr, name_in(type).c_str(), nullptr));
}

int selection_for(v8::Local<v8::Value> is_private) {
  return is_private->IsTrue() ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
}

void generate_key(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  const OwnedKeyContext context = context_for_type(call[0]);
  EVP_PKEY* key = nullptr;
  if (succeeded(context && ::EVP_PKEY_keygen_init(context.get()) == 1 &&
                ::EVP_PKEY_CTX_set_params(context.get(), parameters.get()) == 1 &&
                ::EVP_PKEY_generate(context.get(), &key) == 1))
    Keys::give(call, OwnedKey(key));
}

void assemble_key(const NativeCall& call) {
  const OwnedParameters parameters = parameters_in(call[1]);
  const OwnedKeyContext context = context_for_type(call[0]);
  EVP_PKEY* key = nullptr;
  if (succeeded(context && ::EVP_PKEY_fromdata_init(context.get()) == 1 &&
                ::EVP_PKEY_fromdata(context.get(), &key, selection_for(call[2]), parameters.get()) == 1))
    Keys::give(call, OwnedKey(key));
}

// Empty after an exception.
v8::MaybeLocal<v8::Value> value_of(v8::Isolate* isolate, const OSSL_PARAM& parameter) {
  const auto* data = static_cast<const unsigned char*>(parameter.data);
  if (parameter.data_type == OSSL_PARAM_OCTET_STRING) return copy_to_js({data, parameter.data_size});
  if (parameter.data_type == OSSL_PARAM_UTF8_STRING)
    return to_js(isolate, {static_cast<const char*>(parameter.data), parameter.data_size});
  std::vector<std::uint64_t> words(parameter.data_size / sizeof(std::uint64_t) + 1);
  std::memcpy(words.data(), data, parameter.data_size);
  return v8::BigInt::NewFromWords(isolate->GetCurrentContext(), 0, static_cast<int>(words.size()),
                                  words.data())
      .FromMaybe(v8::Local<v8::BigInt>());
}

void key_parts(const NativeCall& call) {
  const EVP_PKEY* key = Keys::find(call);
  OSSL_PARAM* first = nullptr;
  if (key == nullptr || !succeeded(::EVP_PKEY_todata(key, selection_for(call[1]), &first) == 1)) return;
  const OwnedParameters owner(first);
  v8::Isolate* isolate = call.GetIsolate();
  const auto parts = v8::Object::New(isolate, v8::Null(isolate), nullptr, nullptr, 0);
  for (const OSSL_PARAM* part = first; part->key != nullptr; ++part) {
    v8::Local<v8::Value> value;
    if (!value_of(isolate, *part).ToLocal(&value)) return;
    std::ignore = parts->CreateDataProperty(isolate->GetCurrentContext(), to_js(isolate, part->key), value);
  }
  call.GetReturnValue().Set(parts);
}

void key_type(const NativeCall& call) {
  if (const EVP_PKEY* key = Keys::find(call))
    call.GetReturnValue().Set(to_js(call.GetIsolate(), ::EVP_PKEY_get0_type_name(key)));
}

void key_bits(const NativeCall& call) {
  if (const EVP_PKEY* key = Keys::find(call)) call.GetReturnValue().Set(::EVP_PKEY_get_bits(key));
}

void is_valid_key(const NativeCall& call) {
  EVP_PKEY* key = Keys::find(call);
  if (key == nullptr) return;
  const OwnedKeyContext context(::EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr));
  const auto check = call[1]->IsTrue() ? ::EVP_PKEY_check : ::EVP_PKEY_public_check_quick;
  call.GetReturnValue().Set(context && check(context.get()) == 1);
  ::ERR_clear_error();
}

void are_same_keys(const NativeCall& call) {
  const EVP_PKEY* first = Keys::find(call, 0);
  const EVP_PKEY* second = first != nullptr ? Keys::find(call, 1) : nullptr;
  if (second == nullptr) return;
  call.GetReturnValue().Set(::EVP_PKEY_eq(first, second) == 1);
  ::ERR_clear_error();
}

void list_curves(const NativeCall& call) {
  std::vector<EC_builtin_curve> curves(::EC_get_builtin_curves(nullptr, 0));
  ::EC_get_builtin_curves(curves.data(), curves.size());
  std::string names;
  for (const EC_builtin_curve& curve : curves) add_name(::OBJ_nid2sn(curve.nid), &names);
  call.GetReturnValue().Set(to_js(call.GetIsolate(), names));
}

// libcrypto does not work out the public point of a key that is assembled from its private number.
void curve_point(const NativeCall& call) {
  const Owned<EC_GROUP, ::EC_GROUP_free> curve(
      ::EC_GROUP_new_by_curve_name(::OBJ_sn2nid(name_in(call[0]).c_str())));
  if (!succeeded(curve != nullptr)) return;
  const Owned<EC_POINT, ::EC_POINT_free> point(::EC_POINT_new(curve.get()));
  const Octets input = octets_in(call[1]);
  std::array<unsigned char, 256> output{};
  bool is_read = input.size() <= output.size();
  if (is_read && call[2]->IsTrue()) {
    const Owned<BIGNUM, ::BN_free> number(::BN_bin2bn(input.data(), static_cast<int>(input.size()), nullptr));
    is_read = ::BN_is_zero(number.get()) == 0 &&
              ::BN_cmp(number.get(), ::EC_GROUP_get0_order(curve.get())) < 0 &&
              ::EC_POINT_mul(curve.get(), point.get(), number.get(), nullptr, nullptr, nullptr) == 1;
  } else if (is_read) {
    is_read = ::EC_POINT_oct2point(curve.get(), point.get(), input.data(), input.size(), nullptr) == 1;
  }
  const auto form = call[3]->IsTrue() ? POINT_CONVERSION_COMPRESSED : POINT_CONVERSION_UNCOMPRESSED;
  const std::size_t size =
      is_read ? ::EC_POINT_point2oct(curve.get(), point.get(), form, output.data(), output.size(), nullptr)
              : 0;
  if (succeeded(size > 0)) return_copy(call, std::span(output).first(size));
}

constexpr auto kKeyNatives = std::to_array<Native>({
    {"areSameKeys", are_same_keys},
    {"assembleKey", assemble_key},
    {"curvePoint", curve_point},
    {"generateKey", generate_key},
    {"isValidKey", is_valid_key},
    {"keyBits", key_bits},
    {"keyParts", key_parts},
    {"keyType", key_type},
    {"listCurves", list_curves},
});

}  // namespace

std::span<const Native> key_natives() {
  return kKeyNatives;
}

}  // namespace sandboxd
