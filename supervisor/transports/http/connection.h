#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "supervisor/api/call.h"
#include "supervisor/io/stream.h"
#include "supervisor/records/metrics/metrics.h"
#include "supervisor/transports/buffer_account.h"
#include "supervisor/transports/http/routes.h"

namespace sandboxd::http {

// One peer's requests, one at a time. Every phase but the job's own has a deadline, which progress does not
// put off, so that a peer gains nothing by trickling.
class Connection final : public Peer {
 public:
  // All of it outlives the connections.
  struct Context {
    EventLoop& loop;
    const Config& config;
    const Methods& methods;
    BufferAccount& buffers;
    Metrics& metrics;
    Tokens tokens;
    std::function<void(Connection&)> on_closed;
  };

  Connection(const Context& context, Descriptor socket);

  void close();

  bool is_open() const override { return phase_ != Phase::Closed; }
  bool has_unsent_output() const { return stream_ && stream_->unsent_bytes() > 0; }

  // Whether closing it would lose a request that has been let in.
  bool is_busy() const { return phase_ == Phase::Body || phase_ == Phase::Job || phase_ == Phase::Answer; }
  // The least is the first to make room: one that has shown no token, and then the one that has waited
  // longest.
  auto priority_to_stay() const { return std::pair(has_shown_token_, phase_began_); }

 private:
  // In Lingering the last answer has gone, and input is thrown away: closing a socket with input unread would
  // reset it, and the peer could lose that answer.
  enum class Phase : std::uint8_t { Idle, Head, Body, Job, Answer, Lingering, Closed };

  void send_result(const RequestId& id, const SplitText& result, std::optional<ErrorCode> error) override;
  void send_rejection(const RequestId& id, std::string_view message) override;

  // Answers the request in hand, and goes on to the next.
  void respond(const Response& response);
  // Lets go of all that it holds, and tells the peer why where it still can.
  void shed(std::string_view reason);
  void enter(Phase phase);
  void begin_request();
  void advance();
  void on_bytes(std::string_view bytes);
  void on_head();
  void on_body();
  void on_sent();
  void on_deadline();
  void respond_and_close(const Response& response);
  void account_for_buffers();

  const Context& context_;
  BufferAccount::Entry buffers_;
  std::optional<Stream> stream_;
  Phase phase_ = Phase::Idle;
  Clock::time_point phase_began_;
  Timer deadline_;
  Timer next_request_;
  std::string input_;
  std::optional<RequestParser> parser_;
  DocumentBuilder body_;
  Afterwards afterwards_ = Afterwards::KeepAlive;
  bool is_body_too_large_ = false;
  bool has_shown_token_ = false;
};

}  // namespace sandboxd::http
