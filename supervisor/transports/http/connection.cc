#include "supervisor/transports/http/connection.h"

#include "supervisor/transports/http/upgrade.h"

namespace sandboxd::http {
namespace {

// How much of later requests is kept while a job runs.
constexpr std::size_t kMostPipelinedBytes = 256 * kKiB;

Response look_up(Route route, const Metrics& metrics) {
  if (route == Route::Metrics)
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = SplitText().add(metrics.exposition())};
  // Anyone may ask, so the reason is left to `status` and the log.
  if (route == Route::Health && metrics.is_draining()) return refuse(kUnavailable, "The daemon is draining.");
  if (route == Route::Health && !metrics.can_start_workers())
    return refuse(kUnavailable, "No worker can start.");
  return {.body = SplitText().add("{\"ok\":true}\n")};
}

}  // namespace

Connection::Connection(const Context& context, Descriptor socket, Admission admission)
    : Peer(Caller::over_http()),
      context_(context),
      buffers_(context.buffers, Transport::Http, caller(), [this](std::string_view reason) { shed(reason); }),
      admission_(admission),
      deadline_(context.loop, [this] { on_deadline(); }),
      next_request_(context.loop, [this] { advance(); }),
      afterwards_(admission == Admission::Overflow ? Afterwards::Close : Afterwards::KeepAlive) {
  Reader& reader = *this;
  link_ = std::make_unique<Link>(context.loop, std::move(socket), reader,
                                 context.credentials.tls.transform(Tls::server));
  enter(Phase::Idle);
  link_->resume_reading();
}

// TCP does not tell a peer that has gone from one that has only stopped sending, so both are disconnects.
void Connection::on_end() {
  close();
}

void Connection::on_plain_http() {
  respond_and_close(refuse(kBadRequest, "This port speaks only TLS: use https:// or wss://."));
}

void Connection::enter(Phase phase) {
  phase_ = phase;
  phase_began_ = Clock::now();
  if (input_.empty()) input_.shrink_to_fit();
  const Config::Http& limits = context_.config.http;
  const auto allow = [this](std::int64_t ms) { deadline_.set(std::chrono::milliseconds(ms)); };
  switch (phase) {
    case Phase::Idle: return allow(parser_ ? limits.idle_timeout_ms : limits.header_timeout_ms);
    case Phase::Head:
    case Phase::Lingering: return allow(limits.header_timeout_ms);
    case Phase::Body:
    case Phase::Answer: return allow(limits.transfer_timeout_ms);
    case Phase::Job:
    case Phase::Closed: return deadline_.cancel();
  }
}

void Connection::on_bytes(std::string_view bytes) {
  if (phase_ == Phase::Lingering) return;
  input_ += bytes;
  if (phase_ != Phase::Job) return advance();
  // Reading must go on, or a disconnect would not be seen. A client sends again what was not answered.
  if (input_.size() > kMostPipelinedBytes) afterwards_ = Afterwards::Close;
  if (afterwards_ == Afterwards::Close) input_.clear();
  account_for_buffers();
}

void Connection::begin_request() {
  // Some clients send a line end after a body.
  input_.erase(0, input_.find_first_not_of("\r\n"));
  if (input_.empty()) return;
  parser_.emplace(context_.config.http.max_header_bytes, [this](std::string_view slice) {
    is_body_too_large_ = is_body_too_large_ || !body_.append(slice, context_.config.input.max_request_bytes);
  });
  enter(Phase::Head);
}

// Takes at most one request, so that a peer that sends many at once cannot hold up the loop.
void Connection::advance() {
  if (phase_ == Phase::Closed) return;
  link_->resume_reading();
  if (phase_ == Phase::Idle) begin_request();
  while (phase_ == Phase::Head || phase_ == Phase::Body) {
    const auto progress = parser_->read(input_);
    if (is_body_too_large_) return respond_and_close(body_too_large(context_.config.input.max_request_bytes));
    if (!progress) return respond_and_close(progress.error());
    if (*progress == RequestParser::Progress::NeedsMore) break;
    *progress == RequestParser::Progress::HasHead ? on_head() : on_body();
  }
  account_for_buffers();
}

void Connection::on_head() {
  const RequestHead& head = parser_->head();
  if (!head.keeps_alive) afterwards_ = Afterwards::Close;
  token_ = bearer_token_of(head);
  const Grant grant = grant_of(token_, context_.credentials.tokens);
  has_shown_token_ = grant.is_known();
  if (grant.caller) set_caller(*grant.caller);
  auto found = route(head, grant, context_.config);
  if (admission_ == Admission::Overflow && found && *found != Route::Liveness && *found != Route::Metrics) {
    found = std::unexpected(refuse(kUnavailable, text("Too many connections: http.max_connections is {}.",
                                                      context_.config.http.max_connections)));
  }
  if (found == Route::Rpc) return upgrade();
  if (found != Route::Execute) {
    // The body is never read, so there is no telling where the next request starts.
    if (head.has_body) afterwards_ = Afterwards::Close;
    return respond(found ? look_up(*found, context_.metrics) : found.error());
  }
  enter(Phase::Body);
  if (!head.expect.empty() && head.has_body && !head.is_http_1_0)
    link_->write({SharedText::borrow("HTTP/1.1 100 Continue\r\n\r\n")});
}

void Connection::upgrade() {
  if (const auto reason = context_.websockets.reason_to_refuse(caller()))
    return respond(refuse(kTooManyConnections, *reason));
  context_.metrics.count_http_response(101);
  const RequestHead& head = parser_->head();
  websocket::Upgrade handed{
      std::move(link_),         caller(), token_, head.websocket_key, chosen_subprotocol(head),
      std::exchange(input_, {})};
  close();
  context_.websockets.admit(std::move(handed));
}

void Connection::check_token() {
  if ((phase_ != Phase::Body && phase_ != Phase::Job) || caller().name == kHttpCaller) return;
  if (const auto now = grant_of(token_, context_.credentials.tokens).caller;
      !now || now->name != caller().name)
    close();
}

void Connection::on_body() {
  const Document body = body_.finish();
  if (const auto refusal = check_job_body(body, caller())) return respond(*refusal);
  enter(Phase::Job);
  // It has one request at a time, which needs no id of its own.
  invoke(*context_.methods.find("execute"), Call(*this, RequestId()), body.members);
}

void Connection::send_result(const RequestId& /*id*/, const SplitText& result,
                             std::optional<ErrorCode> error) {
  respond({.status = error ? kind_of(*error).http_status : 200, .body = {result, "\n"}});
}

void Connection::send_rejection(const RequestId& /*id*/, std::string_view message) {
  respond(refuse(kBadRequest, message));
}

void Connection::respond(const Response& response) {
  if (phase_ == Phase::Closed) return;
  // The client's next request should find another daemon.
  if (context_.metrics.is_draining()) afterwards_ = Afterwards::Close;
  context_.metrics.count_http_response(response.status);
  SplitText whole;
  whole.add(head_of(response, afterwards_));
  if (!parser_ || parser_->head().method != "HEAD") whole.add(response.body);
  link_->write(whole.pieces());
  enter(Phase::Answer);
  link_->pause_reading();
  on_sent();
}

void Connection::respond_and_close(const Response& response) {
  afterwards_ = Afterwards::Close;
  // Assigning would keep the memory.
  std::ignore = std::exchange(body_, {});
  input_.clear();
  respond(response);
}

void Connection::on_sent() {
  if (phase_ == Phase::Answer && !has_unsent_output()) {
    if (afterwards_ == Afterwards::Close) {
      input_.clear();
      link_->shut_down_writing();
    }
    enter(afterwards_ == Afterwards::Close ? Phase::Lingering : Phase::Idle);
    // Not from here, which may be deep inside the scheduler.
    input_.empty() ? link_->resume_reading() : next_request_.set(Clock::duration());
  }
  account_for_buffers();
}

void Connection::on_deadline() {
  const Config::Http& limits = context_.config.http;
  if (phase_ != Phase::Head && phase_ != Phase::Body) return close();
  respond_and_close(
      refuse(kRequestTimeout, phase_ == Phase::Head
                                  ? text("The headers took longer than http.header_timeout, which is {}.",
                                         format_duration_ms(limits.header_timeout_ms))
                                  : text("The body took longer than http.transfer_timeout, which is {}.",
                                         format_duration_ms(limits.transfer_timeout_ms))));
}

void Connection::shed(std::string_view reason) {
  phase_ == Phase::Body ? respond_and_close(refuse(kUnavailable, reason)) : close();
}

void Connection::close() {
  if (phase_ == Phase::Closed) return;
  enter(Phase::Closed);
  if (link_) link_->close();
  account_for_buffers();
  context_.on_closed(*this);
  on_disconnected();
}

void Connection::account_for_buffers() {
  buffers_.set(is_open() ? input_.size() + body_.size() + link_->unsent_bytes() : 0);
}

}  // namespace sandboxd::http
