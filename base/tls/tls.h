#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming)
struct ssl_st;      // NOLINT(readability-identifier-naming)
struct bio_st;      // NOLINT(readability-identifier-naming)

namespace sandboxd {

// What one side's connections have in common. It speaks TLS 1.2 and later.
class TlsContext {
 public:
  // Both are PEM. `chain` starts with the server's own certificate.
  static Result<TlsContext> for_server(std::string_view chain, std::string_view key);
  // Trusts the certificates in `roots`, which is PEM, and no others.
  static Result<TlsContext> for_client(std::string_view roots);

  // Of a server's certificate, in seconds since the Unix epoch.
  std::int64_t expiry() const;

 private:
  friend class Tls;

  TlsContext();

  std::shared_ptr<ssl_ctx_st> handle_;
};

// One TLS connection, which does no I/O: its owner carries the bytes. It need not be outlived by its context.
class Tls {
 public:
  static Tls server(const TlsContext& context);
  // The server's certificate must be for `host`, a name or an address.
  static Tls client(const TlsContext& context, const std::string& host);

  // Takes bytes from the peer, and gives what they decrypt to. After a failure the connection is useless,
  // but its output may hold an alert.
  Result<std::string> decrypt(std::string_view bytes);
  // Only once it is established.
  void encrypt(std::string_view text);
  void shut_down();
  // What the three above have left to send to the peer.
  std::string take_output() { return std::exchange(output_, {}); }

  bool is_established() const;
  bool has_peer_shut_down() const;
  // Whether `decrypt` failed because the peer sent an HTTP request in the clear.
  bool was_sent_plain_http() const { return was_sent_plain_http_; }

 private:
  explicit Tls(const TlsContext& context);

  void collect_output();
  std::unexpected<std::string> take_failure();

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> handle_;
  // Our end of a pair whose other end OpenSSL has.
  std::unique_ptr<bio_st, void (*)(bio_st*)> wire_;
  std::string output_;
  bool was_sent_plain_http_ = false;
};

}  // namespace sandboxd
