#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "supervisor/api/call.h"
#include "supervisor/records/metrics/metrics.h"
#include "supervisor/transports/buffer_account.h"
#include "supervisor/transports/http/credentials.h"
#include "supervisor/transports/http/routes.h"
#include "supervisor/transports/websocket/server.h"

namespace sandboxd::http {

// A connection past http.max_connections is overflow: it gets one answer, which only /livez and /metrics give
// in earnest.
enum class Admission : std::uint8_t { Regular, Overflow };

// One peer's requests, one at a time. Every phase but the job's own has a deadline, which progress does not
// put off, so that a peer gains nothing by trickling.
class Connection final : public Peer, private Link::Reader {
 public:
  // All of it outlives the connections.
  struct Context {
    EventLoop& loop;
    const Config& config;
    const Methods& methods;
    BufferAccount& buffers;
    Metrics& metrics;
    websocket::Server& websockets;
    Credentials credentials;
    std::function<void(Connection&)> on_closed;
  };

  Connection(const Context& context, Descriptor socket, Admission admission);

  void close();
  // After a reload. Ends the request under way if its token was a client's, and no longer is.
  void check_token();

  Admission admission() const { return admission_; }
  bool is_open() const override { return phase_ != Phase::Closed; }
  bool has_unsent_output() const { return link_ && link_->unsent_bytes() > 0; }

  // Whether closing it would lose a request that has been let in.
  bool is_busy() const {
    return admission_ == Admission::Regular &&
           (phase_ == Phase::Body || phase_ == Phase::Job || phase_ == Phase::Answer);
  }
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
  void on_bytes(std::string_view bytes) override;
  void on_end() override;
  void on_sent() override;
  void on_plain_http() override;
  void on_head();
  void on_body();
  void upgrade();
  void on_deadline();
  void respond_and_close(const Response& response);
  void account_for_buffers();

  const Context& context_;
  BufferAccount::Entry buffers_;
  const Admission admission_;
  // Null once a WebSocket has taken it.
  std::unique_ptr<Link> link_;
  Phase phase_ = Phase::Idle;
  Clock::time_point phase_began_;
  Timer deadline_;
  Timer next_request_;
  std::string input_;
  std::optional<RequestParser> parser_;
  std::string token_;
  DocumentBuilder body_;
  Afterwards afterwards_;
  bool is_body_too_large_ = false;
  bool has_shown_token_ = false;
};

}  // namespace sandboxd::http
