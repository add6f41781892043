#include "egress/connection_pool.h"

namespace sandboxd::egress {
namespace {

constexpr long kMostIdleConnections = 64;

}  // namespace

NetworkSettings NetworkSettings::read(std::string name, const JsonValue& json, const Certificates& roots) {
  NetworkSettings settings{.name = std::move(name),
                           .connect_timeout_ms = json["connectTimeoutMs"].integer().value_or(0),
                           .trust = make_trust_store(roots, json["certificates"].string())};
  for (const std::string& range : json["allowPrivate"].strings())
    settings.allow_private.push_back(IpRange::parse(range).value());
  if (const auto proxy = json["proxy"].if_string()) settings.proxy = Origin::parse(*proxy).value();
  return settings;
}

ConnectionPool::ConnectionPool(Poller& poller, NetworkSettings settings)
    : poller_(poller), settings_(std::move(settings)) {
  ::curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, on_socket);
  ::curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  ::curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, on_timer);
  ::curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  ::curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, kMostIdleConnections);
  // One request to a connection at a time. Streams of HTTP/2 would share its window and its fate, so one
  // job's unread or cancelled body could fail another's request.
  ::curl_multi_setopt(multi_.get(), CURLMOPT_PIPELINING, static_cast<long>(CURLPIPE_NOTHING));
}

void ConnectionPool::advance(const std::function<void(CURL*, CURLcode)>& on_end) {
  if (Clock::now() >= deadline_) {
    deadline_ = Clock::time_point::max();
    act(CURL_SOCKET_TIMEOUT, 0);
  }
  int left = 0;
  while (const CURLMsg* message = ::curl_multi_info_read(multi_.get(), &left)) {
    if (message->msg == CURLMSG_DONE) on_end(message->easy_handle, message->data.result);
  }
}

void ConnectionPool::act(curl_socket_t socket, int events) {
  int running = 0;
  ::curl_multi_socket_action(multi_.get(), socket, events, &running);
}

int ConnectionPool::on_socket(CURL* /*transfer*/, curl_socket_t socket, int what, void* self,
                              void* /*socket_data*/) {
  auto* pool = static_cast<ConnectionPool*>(self);
  Poller& poller = pool->poller_;
  const auto handler = [pool, socket, &poller, alive = pool->weak_from_this()](bool is_readable,
                                                                               bool is_writable) {
    // libcurl need not report the sockets that it closes as the pool ends.
    if (alive.expired()) return poller.watch(socket, false, false);
    pool->act(socket, (is_readable ? CURL_CSELECT_IN : 0) | (is_writable ? CURL_CSELECT_OUT : 0));
  };
  poller.watch(socket, what == CURL_POLL_IN || what == CURL_POLL_INOUT,
               what == CURL_POLL_OUT || what == CURL_POLL_INOUT, handler);
  return 0;
}

int ConnectionPool::on_timer(CURLM* /*multi*/, long wait_ms, void* self) {
  static_cast<ConnectionPool*>(self)->deadline_ =
      wait_ms < 0 ? Clock::time_point::max() : Clock::now() + std::chrono::milliseconds(wait_ms);
  return 0;
}

}  // namespace sandboxd::egress
