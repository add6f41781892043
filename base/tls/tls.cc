#include "base/tls/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <ctime>
#include <vector>

namespace sandboxd {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;

// OpenSSL gives null from a constructor only when memory has run out.
template <typename T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

std::string take_openssl_error() {
  const char* reason = ::ERR_reason_error_string(::ERR_peek_error());
  ::ERR_clear_error();
  return reason != nullptr ? reason : "unknown error";
}

Owned<BIO> reader_of(std::string_view bytes) {
  return {allocated(::BIO_new_mem_buf(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size()))),
          ::BIO_free_all};
}

// OpenSSL's own callback would ask on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*argument*/) {
  return -1;
}

Result<std::vector<Owned<X509>>> parse_certificates(std::string_view pem) {
  ::ERR_clear_error();
  std::vector<Owned<X509>> certificates;
  const Owned<BIO> reader = reader_of(pem);
  while (X509* certificate = ::PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr))
    certificates.emplace_back(certificate, ::X509_free);
  if (ERR_GET_REASON(::ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    return failure("a certificate is damaged: {}", take_openssl_error());
  if (certificates.empty())
    return failure("there is no PEM certificate; `openssl x509 -inform der` converts a binary one");
  return certificates;
}

// One read can hold thousands of key updates, or of requests to renegotiate, and OpenSSL would work through
// them all. `count` is of the handshake messages in the present call to `decrypt`, and null outside one.
void stop_handshake_flood(int is_sent, int /*version*/, int type, const void* message, std::size_t size,
                          SSL* handle, void* count) {
  constexpr int kMostHandshakeMessages = 16;
  const bool is_refusal = is_sent != 0 && type == SSL3_RT_ALERT && size == 2 &&
                          static_cast<const unsigned char*>(message)[1] == SSL_AD_NO_RENEGOTIATION;
  const bool is_counted = is_sent == 0 && type == SSL3_RT_HANDSHAKE && count != nullptr;
  if (is_refusal || (is_counted && ++*static_cast<int*>(count) > kMostHandshakeMessages))
    ::SSL_set_shutdown(handle, ::SSL_get_shutdown(handle) | SSL_RECEIVED_SHUTDOWN);
}

}  // namespace

TlsContext::TlsContext() : handle_(allocated(::SSL_CTX_new(::TLS_method())), ::SSL_CTX_free) {
  SSL_CTX_set_min_proto_version(handle_.get(), TLS1_2_VERSION);
  ::SSL_CTX_set_options(handle_.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(handle_.get(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE);
  // Tickets resume a session without any memory on the server.
  SSL_CTX_set_session_cache_mode(handle_.get(), SSL_SESS_CACHE_OFF);
  // For TLS 1.2: forward secrecy and authenticated encryption, as 1.3 always has.
  ::SSL_CTX_set_cipher_list(handle_.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
}

Result<TlsContext> TlsContext::for_server(std::string_view chain, std::string_view key) {
  const auto certificates = parse_certificates(chain);
  RETURN_IF_FAILED(certificates);
  const Owned<EVP_PKEY> parsed(
      ::PEM_read_bio_PrivateKey(reader_of(key).get(), nullptr, no_passphrase, nullptr), ::EVP_PKEY_free);
  if (!parsed && key.contains("ENCRYPTED"))
    return failure("the key has a passphrase; `openssl pkey` writes a copy without one");
  if (!parsed)
    return failure("there is no PEM private key; `openssl pkey -inform der` converts a binary one");
  if (::X509_check_private_key(certificates->front().get(), parsed.get()) != 1)
    return failure("the key does not belong to the first certificate, which must be the server's own");

  TlsContext context;
  SSL_CTX* handle = context.handle_.get();
  ::ERR_clear_error();
  bool is_usable = ::SSL_CTX_use_certificate(handle, certificates->front().get()) == 1 &&
                   ::SSL_CTX_use_PrivateKey(handle, parsed.get()) == 1;
  for (std::size_t at = 1; is_usable && at < certificates->size(); ++at)
    is_usable = SSL_CTX_add1_chain_cert(handle, (*certificates)[at].get()) == 1;
  if (!is_usable) return failure("the certificate cannot be used: {}", take_openssl_error());
  return context;
}

Result<TlsContext> TlsContext::for_client(std::string_view roots) {
  const auto certificates = parse_certificates(roots);
  RETURN_IF_FAILED(certificates);
  TlsContext context;
  ::SSL_CTX_set_verify(context.handle_.get(), SSL_VERIFY_PEER, nullptr);
  X509_STORE* store = ::SSL_CTX_get_cert_store(context.handle_.get());
  for (const auto& certificate : *certificates) ::X509_STORE_add_cert(store, certificate.get());
  return context;
}

std::int64_t TlsContext::expiry() const {
  std::tm parts{};
  ::ASN1_TIME_to_tm(::X509_get0_notAfter(::SSL_CTX_get0_certificate(handle_.get())), &parts);
  return ::timegm(&parts);
}

Tls::Tls(const TlsContext& context)
    : handle_(allocated(::SSL_new(context.handle_.get())), ::SSL_free), wire_(nullptr, ::BIO_free_all) {
  BIO* theirs = nullptr;
  BIO* ours = nullptr;
  ::BIO_new_bio_pair(&theirs, 0, &ours, 0);
  wire_.reset(allocated(ours));
  ::SSL_set_bio(handle_.get(), theirs, theirs);
}

Tls Tls::server(const TlsContext& context) {
  Tls tls(context);
  ::SSL_set_accept_state(tls.handle_.get());
  ::SSL_set_msg_callback(tls.handle_.get(), stop_handshake_flood);
  return tls;
}

Tls Tls::client(const TlsContext& context, const std::string& host) {
  Tls tls(context);
  SSL* handle = tls.handle_.get();
  ::SSL_set_connect_state(handle);
  if (::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(handle), host.c_str()) != 1) {
    ::SSL_set_hostflags(handle, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (::SSL_set1_host(handle, host.c_str()) != 1) throw std::bad_alloc();
    SSL_set_tlsext_host_name(handle, host.c_str());
  }
  ::SSL_do_handshake(handle);
  tls.collect_output();
  return tls;
}

Result<std::string> Tls::decrypt(std::string_view bytes) {
  std::string text;
  std::array<char, kRecordBytes> record;
  int handshake_messages = 0;
  for (;;) {
    ::ERR_clear_error();
    std::size_t count = 0;
    if (!bytes.empty() && ::BIO_write_ex(wire_.get(), bytes.data(), bytes.size(), &count) == 1)
      bytes.remove_prefix(count);
    SSL_set_msg_callback_arg(handle_.get(), &handshake_messages);
    const int status = ::SSL_read_ex(handle_.get(), record.data(), record.size(), &count);
    SSL_set_msg_callback_arg(handle_.get(), nullptr);
    const int error = ::SSL_get_error(handle_.get(), status);
    collect_output();
    switch (error) {
      case SSL_ERROR_NONE: text.append(record.data(), count); break;
      case SSL_ERROR_WANT_WRITE: break;
      case SSL_ERROR_WANT_READ:
        if (bytes.empty()) return text;
        break;
      case SSL_ERROR_ZERO_RETURN: return text;
      default: return take_failure();
    }
  }
}

void Tls::encrypt(std::string_view text) {
  while (!text.empty()) {
    ::ERR_clear_error();
    std::size_t count = 0;
    const int status = ::SSL_write_ex(handle_.get(), text.data(), text.size(), &count);
    const int error = ::SSL_get_error(handle_.get(), status);
    collect_output();
    if (error == SSL_ERROR_NONE) text.remove_prefix(count);
    // A connection that has failed says so when it is next read.
    else if (error != SSL_ERROR_WANT_WRITE)
      return;
  }
}

void Tls::shut_down() {
  if (is_established()) ::SSL_shutdown(handle_.get());
  collect_output();
}

bool Tls::is_established() const {
  return ::SSL_is_init_finished(handle_.get()) == 1;
}

bool Tls::has_peer_shut_down() const {
  return (::SSL_get_shutdown(handle_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

void Tls::collect_output() {
  const std::size_t before = output_.size();
  const std::size_t pending = ::BIO_ctrl_pending(wire_.get());
  if (pending == 0) return;
  output_.resize(before + pending);
  ::BIO_read(wire_.get(), &output_[before], static_cast<int>(pending));
}

std::unexpected<std::string> Tls::take_failure() {
  was_sent_plain_http_ = ERR_GET_REASON(::ERR_peek_error()) == SSL_R_HTTP_REQUEST;
  const std::string reason = take_openssl_error();
  const long verdict = ::SSL_get_verify_result(handle_.get());
  if (verdict == X509_V_OK) return std::unexpected(reason);
  return failure("its certificate is not trusted: {}", ::X509_verify_cert_error_string(verdict));
}

}  // namespace sandboxd
