#include "supervisor/transports/http/server.h"

#include <algorithm>
#include <ctime>
#include <ranges>

namespace sandboxd::http {
namespace {

// Enough that clients which retry do not push a probe out before it has asked.
constexpr std::int64_t kMostOverflow = 128;

}  // namespace

Server::Server(const Context& context, const Methods& methods, BufferAccount& buffers, Metrics& metrics,
               Listener listener)
    : websockets_(context, methods, buffers),
      context_{context.loop,
               context.config,
               methods,
               buffers,
               metrics,
               websockets_,
               std::move(listener.credentials)},
      log_(context.log),
      listener_(std::move(listener.socket)),
      address_(std::move(listener.address)),
      is_loopback_(listener.is_loopback) {
  context_.on_closed = [this](Connection& closed) {
    if (closed.admission() == Admission::Overflow) --overflow_count_;
    context_.loop.destroy_later(std::move(connections_.extract(&closed).mapped()));
  };
  metrics.add_gauge("sandboxd_http_connections", "Open HTTP connections, WebSockets included.",
                    [this] { return std::ssize(connections_) + websockets_.connection_count(); });
  metrics.add_gauge("sandboxd_websocket_connections", "Open connections to /v1/rpc.",
                    [this] { return websockets_.connection_count(); });
  metrics.add_gauge("sandboxd_http_buffered_bytes", "Unfinished HTTP requests and unread answers.",
                    [&buffers] { return buffers.bytes(Transport::Http); });
  metrics.add_gauge("sandboxd_tls_expiry_timestamp_seconds", "When the certificate expires; 0 without TLS.",
                    [this] { return context_.credentials.tls.transform(&TlsContext::expiry).value_or(0); });
}

void Server::start() {
  if (!listener_) return;
  log_.info("serving HTTP", {{"address", address_}, {"url", url().value_or("")}});
  if (const auto problem = warning()) log_.warning(*problem);
  acceptor_.emplace(context_.loop, std::move(listener_),
                    Acceptor::Handlers{[this](Descriptor socket) { admit(std::move(socket)); },
                                       [this](const std::string& reason) { log_.error("http: " + reason); }});
}

bool Server::finish() {
  return websockets_.finish() &&
         std::ranges::none_of(std::views::keys(connections_), &Connection::has_unsent_output);
}

void Server::set_credentials(Credentials credentials) {
  context_.credentials = std::move(credentials);
  if (const auto problem = warning()) log_.warning(*problem);
  // On the next turn, so that a client that withdrew its own token still hears that the reload worked.
  context_.loop.post([this] { check_tokens(); });
}

void Server::check_tokens() {
  websockets_.check_tokens(
      [this](std::string_view token) { return grant_of(token, context_.credentials.tokens).caller; });
  for (Connection* connection : std::ranges::to<std::vector>(std::views::keys(connections_)))
    connection->check_token();
}

std::optional<std::string> Server::url() const {
  if (address_.empty()) return std::nullopt;
  return text("{}://{}", context_.credentials.tls ? "https" : "http", address_);
}

std::optional<std::string> Server::warning() const {
  const auto& tls = context_.credentials.tls;
  if (tls && tls->expiry() < std::time(nullptr))
    return "the certificate in http.tls_cert has expired, so clients refuse it: renew it, and reload";
  if (tls || is_loopback_ || address_.empty()) return std::nullopt;
  return text(
      "HTTP is served beyond loopback, on {}, without TLS, so the network can read tokens and jobs: set "
      "http.tls_cert and http.tls_key",
      address_);
}

std::int64_t Server::count(Admission admission) const {
  if (admission == Admission::Overflow) return overflow_count_;
  return std::ssize(connections_) - overflow_count_ + websockets_.connection_count();
}

void Server::admit(Descriptor socket) {
  const std::int64_t most = context_.config.http.max_connections;
  if (count(Admission::Regular) >= most) close_idlest(Admission::Regular);
  const Admission admission = count(Admission::Regular) < most ? Admission::Regular : Admission::Overflow;
  if (admission == Admission::Overflow) {
    if (count(Admission::Overflow) >= kMostOverflow) close_idlest(Admission::Overflow);
    ++overflow_count_;
  }
  const auto connection = std::make_shared<Connection>(context_, std::move(socket), admission);
  connections_.emplace(connection.get(), connection);
}

// Anyone can open connections and leave them idle, and that must not keep out a caller who has a token.
void Server::close_idlest(Admission admission) {
  auto spare = std::views::keys(connections_) | std::views::filter([=](const Connection* connection) {
                 return connection->admission() == admission && !connection->is_busy();
               });
  if (!spare.empty()) std::ranges::min(spare, {}, &Connection::priority_to_stay)->close();
}

}  // namespace sandboxd::http
