#pragma once

#include <curl/curl.h>

#include <memory>

#include "egress/poller.h"
#include "egress/trust.h"
#include "ipc/json/value.h"
#include "policy/network/url.h"

namespace sandboxd::egress {

// What the broker knows of a network. Its rules and secrets stay with the supervisor.
struct NetworkSettings {
  std::string name;
  std::vector<IpRange> allow_private;
  std::optional<Origin> proxy;
  long connect_timeout_ms = 0;
  Result<TrustStore> trust;

  // From a member of a Configure message.
  static NetworkSettings read(std::string name, const JsonValue& json, const Certificates& roots);
};

// One network's connections, addresses and TLS sessions. No other network sees any of them.
class ConnectionPool : public std::enable_shared_from_this<ConnectionPool> {
 public:
  ConnectionPool(Poller& poller, NetworkSettings settings);
  ConnectionPool(const ConnectionPool&) = delete;

  const NetworkSettings& settings() const { return settings_; }

  void add(CURL* transfer) { ::curl_multi_add_handle(multi_.get(), transfer); }
  void remove(CURL* transfer) { ::curl_multi_remove_handle(multi_.get(), transfer); }

  Clock::time_point deadline() const { return deadline_; }
  // Does the work that is due, and reports each transfer that has ended since the last call.
  void advance(const std::function<void(CURL*, CURLcode)>& on_end);

 private:
  static int on_socket(CURL* transfer, curl_socket_t socket, int what, void* self, void* socket_data);
  static int on_timer(CURLM* multi, long wait_ms, void* self);
  void act(curl_socket_t socket, int events);

  Poller& poller_;
  NetworkSettings settings_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{::curl_multi_init(), ::curl_multi_cleanup};
};

}  // namespace sandboxd::egress
