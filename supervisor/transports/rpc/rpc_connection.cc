#include "supervisor/transports/rpc/rpc_connection.h"

namespace sandboxd {
namespace {

// With more than this unread, a client's requests are not read and its jobs do not start.
constexpr std::size_t kCongestedBytes = kMiB;

// One slice can hold a thousand requests, each with a costly answer.
constexpr auto kLongestTurn = std::chrono::milliseconds(1);

}  // namespace

RpcConnection::RpcConnection(const Context& context, Transport transport, Caller caller)
    : RpcPeer(std::move(caller), context.config, context.methods,
              transport == Transport::Socket ? "line" : "message"),
      context_(context),
      buffers_(context.buffers, transport, this->caller(), [this](std::string_view) { close(); }),
      next_turn_(context.loop, [this] { resume_input(); }) {}

void RpcConnection::attach_link(std::unique_ptr<Link> link) {
  link_ = std::move(link);
  link_->hand_to(*this);
  link_->resume_reading();
}

void RpcConnection::close() {
  if (!std::exchange(is_open_, false)) return;
  link_->close();
  drop_unfinished();
  account_for_buffers();
  context_.on_closed(*this);
  on_disconnected();
}

void RpcConnection::write(std::span<const SharedText> pieces) {
  link_->write(pieces);
  if (link_->unsent_bytes() > kCongestedBytes && !std::exchange(is_congested_, true)) link_->pause_reading();
  account_for_buffers();
}

void RpcConnection::on_bytes(std::string_view bytes) {
  take_turn(bytes);
}

void RpcConnection::take_turn(std::string_view bytes) {
  const auto turn_ends = Clock::now() + kLongestTurn;
  const auto has_input = [&] { return is_open_ && (!bytes.empty() || has_backlog()); };
  while (has_input()) {
    read_message(bytes);
    if (!has_input() || (!is_congested_ && Clock::now() < turn_ends)) continue;
    unhandled_ = bytes;
    link_->pause_reading();
    next_turn_.set(Clock::duration());
    break;
  }
  account_for_buffers();
}

void RpcConnection::resume_input() {
  if (!is_congested_) take_turn(std::exchange(unhandled_, {}));
  if (!is_congested_ && !next_turn_.is_set()) link_->resume_reading();
}

void RpcConnection::on_sent() {
  account_for_buffers();
  if (is_congested_ && link_->unsent_bytes() <= kCongestedBytes / 2) {
    is_congested_ = false;
    next_turn_.set(Clock::duration());
    on_caught_up();
  }
}

void RpcConnection::account_for_buffers() {
  buffers_.set(unfinished_bytes() + link_->unsent_bytes());
}

std::optional<std::string> too_many_connections(std::int64_t open, const Config& config) {
  const std::int64_t most = config.fairness.user_max_connections;
  if (open < most) return std::nullopt;
  return text("too many connections from this user: fairness.user_max_connections is {}", most);
}

}  // namespace sandboxd
