#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/accounts.h"
#include "base/os/descriptor.h"
#include "tests/support/json.h"

namespace sandboxd::test {

// The params of `execute`.
struct Job {
  std::string code;
  // JSON text, sent as it is written; empty for none.
  std::string data;
  Json limits;
  // Further members as JSON text, such as `"tools": ["echo"]`.
  std::string more;

  std::string params() const;
};

// One request, without its line end. `params` is JSON text, or empty for none.
std::string request_line(const Json& id, std::string_view method, std::string_view params = {});

// The errno with which `user` is refused a connection, or 0.
int connect_error(const std::string& socket, std::optional<Account> user = std::nullopt);

// One connection to a daemon. Whatever waits throws when its patience runs out.
class Client {
 public:
  // Gets the params of a `tool` request. Returns `{{"result", …}}` or `{{"error", …}}`, or a missing value
  // to leave the call open.
  using ToolHandler = std::function<Json(const Json& params)>;

  explicit Client(const std::string& socket, std::optional<Account> user = std::nullopt);

  // Each returns the `result`, and throws on a JSON-RPC error.
  Json execute(const Job& job) { return result(start(job)); }
  Json call(std::string_view method, const Json& params = {});
  Json status() { return call("status"); }

  // Each sends a request and returns its id, without waiting.
  int start(const Job& job) { return request("execute", job.params()); }
  int request(std::string_view method, std::string_view params = {});

  // Each waits for a message of its kind, and keeps the others for later.
  Json response(const Json& id);
  Json result(const Json& id);
  // A notification, or a request that no handler took.
  Json incoming(std::string_view method);
  // Any message; missing once the daemon has closed the connection.
  Json next();
  // The next line from the socket, byte for byte.
  std::optional<std::string> next_line();

  void on_tool(ToolHandler handler) { tool_handler_ = std::move(handler); }

  // Reads while it writes, so that any amount can be sent. Stops early if the daemon closes the connection.
  void send(std::string_view bytes);
  void send_line(std::string_view line) { send(std::string(line) + '\n'); }

  void shut_down_writing();
  void close() { socket_.reset(); }
  int descriptor() const { return socket_.get(); }

 private:
  Json take(const std::function<bool(const Json&)>& wanted);
  Json read_message();
  short wait_for(short events);
  void receive();
  bool answer_tool(const Json& message);

  Descriptor socket_;
  std::string unread_;
  bool ended_ = false;
  std::deque<Json> kept_;
  ToolHandler tool_handler_;
  int last_id_ = 0;
};

}  // namespace sandboxd::test
