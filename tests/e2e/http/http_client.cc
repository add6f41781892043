#include "tests/e2e/http/http_client.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>

#include "base/host_port.h"
#include "base/strings.h"

namespace sandboxd::test {
namespace {

DaemonOptions serving_http(const TempFolder& files, std::vector<std::string> settings) {
  settings.insert(
      settings.begin(),
      {"pool.warm=2", "http.listen=127.0.0.1:0", "http.token_file=" + files.write("token", "job-token\n"),
       "http.metrics_token_file=" + files.write("metrics-token", "metrics-token\n")});
  return {.settings = std::move(settings)};
}

}  // namespace

std::string head(std::string_view method, std::string_view path, std::string_view headers) {
  return text("{} {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", method, path, headers);
}

std::string announce(std::size_t length, std::string_view headers) {
  return head("POST", "/v1/execute", text("{}Content-Length: {}\r\n", headers, length));
}

std::string post(std::string_view body, std::string_view headers) {
  return announce(body.size(), headers) += body;
}

HttpClient::HttpClient(const std::string& address) {
  const HostPort place = must(parse_host_port(address));
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(place.host.c_str(), std::to_string(place.port).c_str(), &hints, &found) != 0)
    throw std::runtime_error("not an address: " + address);
  socket_.reset(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = kPatience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket_.get(), SOL_SOCKET, option, &patience, sizeof patience);
  // Small, so that an answer that is not read stays in the daemon.
  const int buffer_bytes = 128 * 1024;
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  // A refused connection reads as one that has ended.
  std::ignore = ::connect(socket_.get(), found->ai_addr, found->ai_addrlen);
  ::freeaddrinfo(found);
}

void HttpClient::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the peer does not read");
    if (count < 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

bool HttpClient::receive() {
  std::array<char, 65536> slice;
  const ssize_t count = ::recv(socket_.get(), slice.data(), slice.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the peer neither answers nor closes");
  if (count > 0) unread_.append(slice.data(), static_cast<std::size_t>(count));
  return count > 0;
}

bool HttpClient::has_input() const {
  pollfd watch{.fd = socket_.get(), .events = POLLIN};
  return !unread_.empty() || ::poll(&watch, 1, 0) > 0;
}

Reply HttpClient::read_head() {
  while (!unread_.contains("\r\n\r\n")) {
    if (!receive()) return {};
  }
  const std::string lines = unread_.substr(0, unread_.find("\r\n\r\n") + 4);
  unread_.erase(0, lines.size());
  if (!lines.starts_with("HTTP/1.")) throw std::runtime_error("not a reply: " + lines);
  Reply reply{.status = std::stoi(lines.substr(9, 3))};
  for (const std::string_view line : split(lines, "\r\n")) {
    std::string name(line.substr(0, line.find(':')));
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    if (name.size() < line.size()) reply.headers[name] = trim(line.substr(name.size() + 1));
  }
  return reply;
}

Reply HttpClient::read() {
  Reply reply = read_head();
  const auto length = static_cast<std::size_t>(parse_integer(reply.headers["content-length"]).value_or(0));
  while (unread_.size() < length) {
    if (!receive()) return {};
  }
  reply.body = unread_.substr(0, length);
  unread_.erase(0, length);
  return reply;
}

Reply HttpClient::ask(std::string_view request) {
  send(request);
  return read();
}

HttpDaemon::HttpDaemon(std::vector<std::string> settings)
    : daemon(serving_http(files, std::move(settings))), address(daemon.status()["http"].string()) {}

double HttpDaemon::metric(std::string_view series) const {
  const std::string all = metrics();
  const auto found = all.find(text("\n{} ", series));
  if (found == std::string::npos) throw std::runtime_error(text("there is no {} in {}", series, all));
  return std::stod(all.substr(found + series.size() + 2));
}

bool HttpDaemon::metric_becomes(std::string_view series, double value) const {
  return eventually([&] { return metric(series) == value; });
}

std::optional<std::string> find_tool(std::string_view name) {
  const char* path = std::getenv("PATH");
  const std::string folders = text("{}:/usr/sbin", path != nullptr ? path : "");
  for (const std::string_view folder : split(folders, ":")) {
    if (std::string file = text("{}/{}", folder, name); ::access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

std::string packaged(std::string_view name) {
  return text("{}/{}", PACKAGING_FOLDER, name);
}

}  // namespace sandboxd::test
