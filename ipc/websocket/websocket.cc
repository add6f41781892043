#include "ipc/websocket/websocket.h"

#include <array>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "base/units.h"

namespace sandboxd {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using beast::error_code;

// The stream that Beast is given. A write goes to the sink at once and whole, so frames never interleave. An
// asynchronous operation leaves its completion here, for WebSocket::read to call.
class MemoryStream {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): Asio's name.
  using executor_type = asio::io_context::executor_type;

  MemoryStream(asio::io_context& context, WebSocket::Sink sink) : context_(context), sink_(std::move(sink)) {}

  executor_type get_executor() { return context_.get_executor(); }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, error_code& error) {
    error = {};
    for (const asio::const_buffer buffer : beast::buffers_range_ref(buffers))
      sink_({static_cast<const char*>(buffer.data()), buffer.size()});
    return asio::buffer_size(buffers);
  }

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, error_code& error) {
    const std::size_t count = source != nullptr ? (*source)(first_room(buffers)) : 0;
    error = count == 0 ? error_code(asio::error::eof) : error_code();
    return count;
  }

  // Beast's check of the concept needs these two, and nothing calls them.
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    error_code error;
    const std::size_t count = write_some(buffers, error);
    completion = [count, done = std::forward<Handler>(handler)]() mutable { done(error_code(), count); };
  }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    room = first_room(buffers);
    on_filled = [done = std::forward<Handler>(handler)](std::size_t count) mutable {
      done(error_code(), count);
    };
  }

  // The owner closes the real socket.
  friend void teardown(beast::role_type /*role*/, MemoryStream& /*stream*/, error_code& error) { error = {}; }
  friend void beast_close_socket(MemoryStream& /*stream*/) {}
  template <typename Handler>
  friend void async_teardown(beast::role_type /*role*/, MemoryStream& stream, Handler&& handler) {
    stream.completion = [done = std::forward<Handler>(handler)]() mutable { done(error_code()); };
  }

  const WebSocket::Source* source = nullptr;
  std::move_only_function<void()> completion;
  std::span<char> room;
  std::move_only_function<void(std::size_t)> on_filled;

 private:
  template <typename Buffers>
  static std::span<char> first_room(const Buffers& buffers) {
    for (const asio::mutable_buffer buffer : beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0) return {static_cast<char*>(buffer.data()), buffer.size()};
    }
    return {};
  }

  asio::io_context& context_;
  WebSocket::Sink sink_;
};

}  // namespace

// Beast posts here the completion of a read that needed no input. It is empty between two calls.
struct WebSocket::Engine::State {
  asio::io_context context{1};
  // Each stream has a timer, and the first one makes Asio open descriptors. Later, there may be none to be
  // had.
  asio::steady_timer first_timer{context};
};

WebSocket::Engine::Engine() : state_(std::make_shared<State>()) {}

WebSocket::Engine::~Engine() = default;

class WebSocket::State {
 public:
  State(asio::io_context& context, Sink sink) : wire(context, std::move(sink)), context_(context) {
    // The owner holds a message to its limit, and can say so without closing.
    stream.read_message_max(0);
    stream.auto_fragment(false);
    stream.write_buffer_bytes(64 * kKiB);
  }

  Result<Piece> read(std::string_view& bytes) {
    if (!wire.on_filled) {
      stream.async_read_some(asio::buffer(payload_),
                             [this](error_code error, std::size_t count) { finished_ = {error, count}; });
      run_until_starved();
    }
    if (!finished_ && !bytes.empty()) {
      const std::size_t count = bytes.copy(wire.room.data(), wire.room.size());
      bytes.remove_prefix(count);
      std::exchange(wire.on_filled, nullptr)(count);
      run_until_starved();
    }
    if (!finished_) return Piece();
    const auto [error, count] = *std::exchange(finished_, std::nullopt);
    if (!error) return Piece{{payload_.data(), count}, stream.is_message_done()};
    if (error != beast::websocket::error::closed) return std::unexpected(error.message());
    return std::unexpected(std::string(stream.reason().reason.data(), stream.reason().reason.size()));
  }

  MemoryStream wire;
  beast::websocket::stream<MemoryStream&, false> stream{wire};

 private:
  void run_until_starved() {
    while (!finished_ && !wire.on_filled) {
      if (wire.completion) {
        std::exchange(wire.completion, nullptr)();
      } else {
        context_.restart();
        context_.poll_one();
      }
    }
  }

  asio::io_context& context_;
  std::optional<std::pair<error_code, std::size_t>> finished_;
  std::array<char, 16 * kKiB> payload_;
};

WebSocket::WebSocket(Engine& engine, Sink sink)
    : engine_(engine.state_), state_(std::make_unique<State>(engine.state_->context, std::move(sink))) {}

WebSocket::~WebSocket() = default;

void WebSocket::accept(std::string_view key, std::string_view subprotocol) {
  using beast::http::field;
  beast::websocket::request_type request(beast::http::verb::get, kRpcPath, 11);
  request.set(field::host, "sandboxd");
  request.set(field::connection, "upgrade");
  request.set(field::upgrade, "websocket");
  request.set(field::sec_websocket_version, "13");
  request.set(field::sec_websocket_key, key);
  state_->stream.set_option(beast::websocket::stream_base::decorator(
      [chosen = std::string(subprotocol)](beast::websocket::response_type& response) {
        response.set(field::server, "sandboxd");
        if (!chosen.empty()) response.set(field::sec_websocket_protocol, chosen);
      }));
  // It shows as a failure of the first read.
  error_code ignored;
  state_->stream.accept(request, ignored);
}

Result<WebSocket::HttpAnswer> WebSocket::connect(std::string_view host, std::string_view target,
                                                 std::string_view authorization, const Source& source) {
  using beast::http::field;
  state_->stream.set_option(beast::websocket::stream_base::decorator(
      [credentials = std::string(authorization)](beast::websocket::request_type& request) {
        request.set(field::user_agent, "sandboxctl");
        request.set(field::authorization, credentials);
      }));
  beast::websocket::response_type response;
  error_code error;
  state_->wire.source = &source;
  state_->stream.handshake(response, host, target, error);
  state_->wire.source = nullptr;
  if (error && error != beast::websocket::error::upgrade_declined) return std::unexpected(error.message());
  return HttpAnswer{static_cast<int>(response.result_int()), std::move(response.body())};
}

Result<WebSocket::Piece> WebSocket::read(std::string_view& bytes) {
  return state_->read(bytes);
}

bool WebSocket::has_backlog() const {
  return !state_->wire.on_filled;
}

// These three fail only once the connection has closed, which `read` reports.
void WebSocket::write(std::string_view bytes, bool ends_message) {
  error_code ignored;
  state_->stream.write_some(ends_message, asio::const_buffer(bytes.data(), bytes.size()), ignored);
}

void WebSocket::ping() {
  error_code ignored;
  state_->stream.ping({}, ignored);
}

void WebSocket::close(CloseCode code, std::string_view reason) {
  if (!state_->stream.is_open()) return;
  error_code ignored;
  state_->stream.close({static_cast<beast::websocket::close_code>(code),
                        reason.substr(0, beast::websocket::reason_string::static_capacity)},
                       ignored);
}

}  // namespace sandboxd
