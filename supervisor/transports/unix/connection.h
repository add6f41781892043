#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/api/call.h"
#include "supervisor/io/stream.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/transports/unix/line_reader.h"

namespace sandboxd {

// One client on the Unix socket, with the requests that it has in flight and the tool calls that it owes.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct Context {
    EventLoop& loop;
    const Config& config;
    const Methods& methods;
    Scheduler& scheduler;
    // buffered_bytes() has changed by this much.
    std::function<void(std::int64_t)> on_buffered;
    // The connection must stay alive until the present callback has returned.
    std::function<void(Connection&)> on_closed;
  };

  // `context` outlives it.
  Connection(const Context& context, Descriptor socket, Principal peer);

  // Its jobs are aborted.
  void close();

  // For a daemon that is exiting. Every request that was sent is answered, and sending another fails, so a
  // client is never left unsure whether a job ran. Call it until the connection has closed.
  void wind_down();

  void send(std::initializer_list<SharedText> line);
  // Sends the answer to a request, whose id is then free.
  void complete(const RequestId& id, std::initializer_list<SharedText> line);

  // Ties a job to the request that made it, for `cancel` and for a disconnect.
  void attach_job(const RequestId& id, const std::string& job_id) { in_flight_[id.key] = job_id; }
  std::optional<std::string> job_of(const RequestId& id) const;

  // A tool call that the client is to answer. Gives its id, or nothing if the client can no longer answer.
  std::optional<std::string> open_tool_call(const std::string& job_id, std::uint32_t call,
                                            std::string_view tool);
  void forget_tool_call(const std::string& id) { tool_calls_.erase(id); }

  const Principal& peer() const { return peer_; }
  bool is_congested() const { return is_congested_; }
  bool is_open() const { return stream_.has_value(); }

  // Calls back once, when the client has caught up or gone. It takes the place of any earlier callback.
  void after_congestion(Callback callback) { after_congestion_ = std::move(callback); }

  // The unfinished request and the unread answers.
  std::int64_t buffered_bytes() const { return buffered_bytes_; }

 private:
  struct ToolCall {
    std::string job_id;
    std::uint32_t call;
    std::string tool;
  };

  void on_bytes(std::string_view bytes);
  void resume_input();
  void on_end();
  void on_sent();
  void on_line(Document line);
  void handle(const Request& request);
  void handle(const Response& response);
  void handle(const Malformed& malformed);
  std::optional<ToolCall> take_tool_call(const RequestId& id);
  void account_for_buffers();
  void close_if_done();

  const Context& context_;
  Principal peer_;
  std::optional<Stream> stream_;
  LineReader lines_;
  // The rest of a slice that was read, while it waits for its turn.
  std::string unhandled_;
  Timer next_turn_;
  // From each request's key to the id of its job, which is empty for other methods.
  std::unordered_map<std::string, std::string> in_flight_;
  std::unordered_map<std::string, ToolCall> tool_calls_;
  Callback after_congestion_;
  std::uint64_t tool_calls_made_ = 0;
  std::int64_t buffered_bytes_ = 0;
  Clock::time_point accepted_at_ = Clock::now();
  bool has_spoken_ = false;
  bool is_cut_off_ = false;
  bool has_ended_ = false;
  bool is_congested_ = false;
};

}  // namespace sandboxd
