#include "tests/support/client.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#include "ipc/unix_socket.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

// The raw calls change the credentials of one thread, where libc's would change those of all.
bool become_in_this_thread(Account user) {
  return ::syscall(SYS_setgroups, 0, nullptr) == 0 && ::syscall(SYS_setresgid, -1, user.gid, -1) == 0 &&
         ::syscall(SYS_setresuid, -1, user.uid, -1) == 0;
}

std::pair<Result<Descriptor>, int> connect_as(const std::string& socket, std::optional<Account> user) {
  std::pair<Result<Descriptor>, int> attempt;
  std::thread([&] {
    attempt.first =
        !user || become_in_this_thread(*user) ? connect_unix(socket) : system_failure("cannot change user");
    attempt.second = attempt.first ? 0 : errno;
  }).join();
  return attempt;
}

}  // namespace

std::string Job::params() const {
  std::string members = "\"code\":" + Json(code).str();
  if (!data.empty()) members += ",\"data\":" + data;
  if (!limits.missing()) members += ",\"limits\":" + limits.str();
  if (!more.empty()) members += ',' + more;
  return '{' + members + '}';
}

std::string request_line(const Json& id, std::string_view method, std::string_view params) {
  return text(R"({{"jsonrpc":"2.0","id":{},"method":"{}"{}{}}})", id.str(), method,
              params.empty() ? "" : ",\"params\":", params);
}

int connect_error(const std::string& socket, std::optional<Account> user) {
  return connect_as(socket, user).second;
}

Client::Client(const std::string& socket, std::optional<Account> user)
    : socket_(must(connect_as(socket, user).first)) {}

Json Client::call(std::string_view method, const Json& params) {
  return result(request(method, params.missing() ? "" : params.str()));
}

int Client::request(std::string_view method, std::string_view params) {
  send_line(request_line(++last_id_, method, params));
  return last_id_;
}

Json Client::response(const Json& id) {
  return take([&](const Json& message) { return message["id"] == id && message["method"].missing(); });
}

Json Client::result(const Json& id) {
  const Json message = response(id);
  if (message["result"].missing()) throw std::runtime_error("no result: " + message.str());
  return message["result"];
}

Json Client::incoming(std::string_view method) {
  return take([&](const Json& message) { return message["method"] == method; });
}

Json Client::next() {
  if (kept_.empty()) return read_message();
  return take([](const Json&) { return true; });
}

Json Client::take(const std::function<bool(const Json&)>& wanted) {
  auto found = std::ranges::find_if(kept_, wanted);
  while (found == kept_.end()) {
    const Json message = read_message();
    if (message.missing()) throw std::runtime_error("the daemon closed the connection");
    kept_.push_back(message);
    found = kept_.end() - (wanted(message) ? 1 : 0);
  }
  Json message = *found;
  kept_.erase(found);
  return message;
}

Json Client::read_message() {
  while (const auto line = next_line()) {
    if (Json message = Json::parse(*line); !answer_tool(message)) return message;
  }
  return {};
}

std::optional<std::string> Client::next_line() {
  auto end = unread_.find('\n');
  while (end == std::string::npos) {
    if (ended_) return std::nullopt;
    const std::size_t searched = unread_.size();
    wait_for(POLLIN);
    receive();
    end = unread_.find('\n', searched);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

bool Client::answer_tool(const Json& message) {
  if (!tool_handler_ || message["method"] != "tool") return false;
  const Json reply = tool_handler_(message["params"]);
  if (reply.missing()) return false;
  send_line(
      Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", reply["result"]}, {"error", reply["error"]}}
          .str());
  return true;
}

void Client::send(std::string_view bytes) {
  while (!bytes.empty()) {
    if ((wait_for(ended_ ? POLLOUT : POLLIN | POLLOUT) & POLLIN) != 0) receive();
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) return;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void Client::shut_down_writing() {
  ::shutdown(socket_.get(), SHUT_WR);
}

short Client::wait_for(short events) {
  pollfd watched{.fd = socket_.get(), .events = events};
  if (::poll(&watched, 1, static_cast<int>(std::chrono::milliseconds(kPatience).count())) != 1)
    throw std::runtime_error("the daemon does not answer");
  return watched.revents;
}

void Client::receive() {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = ::read(socket_.get(), chunk.data(), chunk.size());
  ended_ = count <= 0;
  if (!ended_) unread_.append(chunk.data(), static_cast<std::size_t>(count));
}

}  // namespace sandboxd::test
