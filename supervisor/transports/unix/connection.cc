#include "supervisor/transports/unix/connection.h"

#include <vector>

#include "base/strings.h"

namespace sandboxd {
namespace {

// With more than this unread, a client's requests are not read and its jobs do not start.
constexpr std::size_t kCongestedBytes = kMiB;

// One slice can hold a thousand requests, each with a costly answer.
constexpr auto kLongestTurn = std::chrono::milliseconds(1);

}  // namespace

Connection::Connection(const Context& context, Descriptor socket, Principal peer)
    : context_(context), peer_(peer), next_turn_(context.loop, [this] { resume_input(); }) {
  stream_.emplace(context.loop, std::move(socket),
                  Stream::Handlers{.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); },
                                   .on_end = [this] { on_end(); },
                                   .on_hangup = [this] { close(); },
                                   .on_sent = [this] { on_sent(); }});
  stream_->resume_reading();
}

void Connection::close() {
  if (!stream_) return;
  stream_.reset();
  lines_ = {};
  account_for_buffers();
  context_.on_closed(*this);
  for (const auto& [key, job_id] : std::exchange(in_flight_, {})) {
    context_.scheduler.stop(job_id, {ErrorCode::Aborted, "The client disconnected."});
  }
  if (after_congestion_) std::exchange(after_congestion_, {})();
}

void Connection::wind_down() {
  // A client that has only just connected is about to send something, and deserves to hear why not.
  constexpr auto kTimeToSpeak = std::chrono::milliseconds(250);
  if (!stream_ || (!has_spoken_ && Clock::now() - accepted_at_ < kTimeToSpeak)) return;
  if (!std::exchange(is_cut_off_, true)) stream_->shut_down_reading();
}

void Connection::send(std::initializer_list<SharedText> line) {
  if (!stream_) return;
  stream_->write(line);
  if (stream_->unsent_bytes() > kCongestedBytes && !std::exchange(is_congested_, true))
    stream_->pause_reading();
  account_for_buffers();
}

void Connection::complete(const RequestId& id, std::initializer_list<SharedText> line) {
  in_flight_.erase(id.key);
  send(line);
  close_if_done();
}

std::optional<std::string> Connection::job_of(const RequestId& id) const {
  const auto found = in_flight_.find(id.key);
  return found == in_flight_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Connection::open_tool_call(const std::string& job_id, std::uint32_t call,
                                                      std::string_view tool) {
  if (has_ended_ || !stream_) return std::nullopt;
  std::string id = text("c{}", ++tool_calls_made_);
  tool_calls_.emplace(id, ToolCall{job_id, call, std::string(tool)});
  return id;
}

void Connection::on_bytes(std::string_view bytes) {
  const auto turn_ends = Clock::now() + kLongestTurn;
  while (!bytes.empty() && stream_) {
    if (auto line = lines_.read(bytes, context_.config.input.max_request_bytes)) on_line(std::move(*line));
    if (bytes.empty() || !stream_ || (!is_congested_ && Clock::now() < turn_ends)) continue;
    unhandled_ = std::exchange(bytes, {});
    stream_->pause_reading();
    next_turn_.set(Clock::duration());
  }
  account_for_buffers();
}

void Connection::resume_input() {
  if (!is_congested_) on_bytes(std::exchange(unhandled_, {}));
  if (stream_ && !is_congested_ && unhandled_.empty()) stream_->resume_reading();
}

void Connection::on_end() {
  if (auto line = lines_.finish(); line && !is_cut_off_) on_line(std::move(*line));
  has_ended_ = true;
  for (const auto& [id, open] : std::exchange(tool_calls_, {})) {
    context_.scheduler.stop(
        open.job_id, {ErrorCode::ToolUnavailable,
                      text("The client stopped sending before it answered the tool \"{}\".", open.tool)});
  }
  account_for_buffers();
  close_if_done();
}

void Connection::on_sent() {
  account_for_buffers();
  if (is_congested_ && stream_->unsent_bytes() <= kCongestedBytes / 2) {
    is_congested_ = false;
    next_turn_.set(Clock::duration());
    for (const auto& [key, job_id] : in_flight_) {
      if (const Job* job = context_.scheduler.find(job_id); job != nullptr && job->execution)
        job->execution->resume();
    }
    context_.scheduler.dispatch();
    if (after_congestion_) std::exchange(after_congestion_, {})();
  }
  close_if_done();
}

void Connection::on_line(Document line) {
  has_spoken_ = true;
  std::visit([this](const auto& message) { handle(message); },
             parse_message(std::move(line), context_.config.input.max_request_bytes));
}

void Connection::handle(const Request& request) {
  const auto method = context_.methods.find(request.method);
  if (request.id && in_flight_.contains(request.id->key)) {
    return handle(
        Malformed{request.id, RpcCode::InvalidRequest, "this id is already in flight on this connection"});
  }
  if (method == context_.methods.end()) {
    if (!request.id) return;
    const auto keys = std::views::keys(context_.methods);
    const std::vector<std::string_view> names(keys.begin(), keys.end());
    return handle(Malformed{request.id, RpcCode::MethodNotFound,
                            text("unknown method \"{}\"; the nearest is \"{}\"", request.method,
                                 nearest_name(request.method, names))});
  }
  if (request.id) in_flight_.emplace(request.id->key, "");
  const Call call(weak_from_this(), request.id, peer_);
  if (method->second.access == Access::Administrators && !peer_.is_administrator) {
    return call.fail(
        {ErrorCode::Forbidden, text("Only root and the daemon's own user may call {}.", request.method)});
  }
  method->second.handle(call, request.params);
}

// An answer that comes after its job has ended is ignored.
void Connection::handle(const Response& response) {
  const auto open = take_tool_call(response.id);
  const Job* job = open ? context_.scheduler.find(open->job_id) : nullptr;
  if (job == nullptr || !job->execution) return;
  if (response.is_method_not_found) {
    job->execution->stop(
        {ErrorCode::ToolUnavailable,
         text("The client declared the tool \"{}\", and has no handler for it.", open->tool)});
  }
  job->execution->answer_call(
      open->call, response.is_error ? Execution::Answer::Error : Execution::Answer::Value, response.content);
}

void Connection::handle(const Malformed& malformed) {
  // The script would otherwise wait for this answer until it timed out.
  if (malformed.lacks_method && malformed.id && malformed.id->key.starts_with('"') &&
      tool_calls_.contains(malformed.id->key.substr(1))) {
    const std::string error =
        JsonObject().add("message", "The tool's answer was refused: " + malformed.message + '.').str();
    return handle(Response{*malformed.id, {SharedText(error)}, true});
  }
  send({SharedText(error_line(malformed.id ? &*malformed.id : nullptr, malformed.code, malformed.message))});
}

std::optional<Connection::ToolCall> Connection::take_tool_call(const RequestId& id) {
  if (!id.key.starts_with('"')) return std::nullopt;
  auto open = tool_calls_.extract(id.key.substr(1));
  return open ? std::optional(std::move(open.mapped())) : std::nullopt;
}

void Connection::account_for_buffers() {
  const auto now =
      static_cast<std::int64_t>(lines_.buffered_bytes() + (stream_ ? stream_->unsent_bytes() : 0));
  if (const std::int64_t change = now - std::exchange(buffered_bytes_, now)) context_.on_buffered(change);
}

void Connection::close_if_done() {
  if (has_ended_ && in_flight_.empty() && stream_ && stream_->unsent_bytes() == 0) close();
}

}  // namespace sandboxd
