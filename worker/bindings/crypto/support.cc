#include "worker/bindings/crypto/support.h"

#include <openssl/bn.h>
#include <openssl/err.h>
#include <openssl/param_build.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <tuple>
#include <vector>

#include <v8-container.h>
#include <v8-exception.h>
#include <v8-typed-array.h>

#include "base/units.h"
#include "worker/bindings/tables.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using OwnedNumber = Owned<BIGNUM, ::BN_free>;

OwnedNumber number_in(v8::Local<v8::BigInt> value) {
  int count = value->WordCount();
  std::vector<std::uint64_t> words(count + 1);
  int sign = 0;
  value->ToWordsArray(&sign, &count, words.data());
  const Octets octets(reinterpret_cast<unsigned char*>(words.data()), count * sizeof(std::uint64_t));
  return OwnedNumber(::BN_lebin2bn(octets.data(), static_cast<int>(octets.size()), nullptr));
}

// As Node spells it: ERR_OSSL_EVP_BAD_DECRYPT, say.
std::string code_of(unsigned long error, std::string_view reason) {
  static constexpr auto kLibraries = std::to_array<std::pair<int, std::string_view>>({
      {ERR_LIB_ASN1, "ASN1_"},
      {ERR_LIB_BN, "BN_"},
      {ERR_LIB_CRYPTO, "CRYPTO_"},
      {ERR_LIB_EC, "EC_"},
      {ERR_LIB_EVP, "EVP_"},
      {ERR_LIB_PEM, "PEM_"},
      {ERR_LIB_RSA, "RSA_"},
      {ERR_LIB_X509, "X509_"},
  });
  std::string code = "ERR_OSSL_";
  for (const auto& [library, prefix] : kLibraries) {
    if (library == ERR_GET_LIB(error)) code += prefix;
  }
  for (const char letter : reason) code += letter == ' ' ? '_' : static_cast<char>(std::toupper(letter));
  return code;
}

}  // namespace

Octets octets_in(v8::Local<v8::Value> value) {
  static unsigned char nothing = 0;
  const std::span<char> bytes = value->IsArrayBufferView() ? bytes_of_view(value) : std::span<char>();
  return {bytes.empty() ? &nothing : reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()};
}

std::string name_in(v8::Local<v8::Value> value) {
  std::string name =
      value->IsString() ? to_utf8(v8::Isolate::GetCurrent(), value.As<v8::String>(), kKiB) : "";
  // libcrypto would read only as far as the NUL, and find an algorithm.
  std::ranges::replace(name, '\0', '?');
  return name;
}

void add_name(const char* name, void* list) {
  static_cast<std::string*>(list)->append(name).append(" ");
}

OwnedParameters parameters_in(v8::Local<v8::Value> object) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  // A getter could free the bytes of a view that was read before it. It counts as undefined.
  const v8::TryCatch refusals(isolate);
  using NoScript = v8::Isolate::DisallowJavascriptExecutionScope;
  const NoScript no_script(isolate, NoScript::THROW_ON_FAILURE);
  const Owned<OSSL_PARAM_BLD, ::OSSL_PARAM_BLD_free> builder(::OSSL_PARAM_BLD_new());
  // The result points to its keys, so they are kept for good. They come from our own code, and are few.
  static auto* keys = new std::set<std::string>;
  // The builder points to these until it is done.
  std::deque<std::string> texts;
  std::vector<OwnedNumber> numbers;
  v8::Local<v8::Array> names;
  if (object->IsObject()) std::ignore = object.As<v8::Object>()->GetOwnPropertyNames(context).ToLocal(&names);
  for (std::uint32_t index = 0; !names.IsEmpty() && index < names->Length(); ++index) {
    const v8::Local<v8::Value> name = names->Get(context, index).ToLocalChecked();
    v8::Local<v8::Value> value;
    if (!object.As<v8::Object>()->Get(context, name).ToLocal(&value)) continue;
    const char* key = keys->insert(name_in(name)).first->c_str();
    if (value->IsNumber()) {
      ::OSSL_PARAM_BLD_push_int64(builder.get(), key, value->IntegerValue(context).FromJust());
    } else if (value->IsBigInt()) {
      ::OSSL_PARAM_BLD_push_BN(builder.get(), key,
                               numbers.emplace_back(number_in(value.As<v8::BigInt>())).get());
    } else if (value->IsString()) {
      ::OSSL_PARAM_BLD_push_utf8_string(builder.get(), key, texts.emplace_back(name_in(value)).c_str(), 0);
    } else if (value->IsArrayBufferView()) {
      const Octets octets = octets_in(value);
      ::OSSL_PARAM_BLD_push_octet_string(builder.get(), key, octets.data(), octets.size());
    }
  }
  return OwnedParameters(::OSSL_PARAM_BLD_to_param(builder.get()));
}

v8::MaybeLocal<v8::Value> copy_to_js(std::span<const unsigned char> octets) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  v8::Local<v8::ArrayBuffer> buffer;
  if (!v8::ArrayBuffer::MaybeNew(isolate, octets.size()).ToLocal(&buffer)) {
    isolate->ThrowException(v8::Exception::RangeError(to_js(isolate, "Array buffer allocation failed")));
    return {};
  }
  std::ranges::copy(octets, static_cast<unsigned char*>(buffer->Data()));
  return v8::Uint8Array::New(buffer, 0, octets.size());
}

void return_copy(const NativeCall& call, std::span<const unsigned char> octets) {
  return_if_present(call, copy_to_js(octets));
}

bool succeeded(bool is_done) {
  const unsigned long error = is_done ? 0 : ::ERR_get_error();
  ::ERR_clear_error();
  if (is_done) return true;

  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  std::array<char, 256> message{"The operation failed"};
  if (error != 0) ::ERR_error_string_n(error, message.data(), message.size());
  const auto thrown = v8::Exception::Error(to_js(isolate, message.data())).As<v8::Object>();
  const auto add = [&](std::string_view key, std::string_view value) {
    std::ignore =
        thrown->CreateDataProperty(isolate->GetCurrentContext(), to_js(isolate, key), to_js(isolate, value));
  };
  if (const char* library = ::ERR_lib_error_string(error); library != nullptr && error != 0)
    add("library", library);
  if (const char* reason = ::ERR_reason_error_string(error)) {
    add("reason", reason);
    add("code", code_of(error, reason));
  }
  isolate->ThrowException(thrown);
  return false;
}

}  // namespace sandboxd
