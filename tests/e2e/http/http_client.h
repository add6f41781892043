#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tests/support/checks.h"
#include "tests/support/daemon.h"

namespace sandboxd::test {

constexpr std::string_view kBearer = "Authorization: Bearer job-token\r\n";
constexpr std::string_view kMetricsBearer = "Authorization: Bearer metrics-token\r\n";

struct Reply {
  // Zero if the connection ended before a whole reply had come.
  int status = 0;
  // By names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  Json json() const { return Json::parse(body); }
  Json code() const { return json()["error"]["code"]; }
  std::string message() const { return json()["error"]["message"].string(); }
};

// The bytes of a request. `headers` each end in CRLF.
std::string head(std::string_view method, std::string_view path, std::string_view headers = {});
std::string post(std::string_view body, std::string_view headers = kBearer);
// The head of a POST whose body is sent apart.
std::string announce(std::size_t length, std::string_view headers = kBearer);

// One TCP connection, which sends bytes as they are. Whatever waits throws when its patience runs out.
class HttpClient {
 public:
  explicit HttpClient(const std::string& address);

  // Stops early if the peer has closed the connection.
  void send(std::string_view bytes);
  Reply read();
  Reply read_head();
  Reply ask(std::string_view request);

  // Waits, and says whether the connection ended with nothing more to read.
  bool ends() { return unread_.empty() && !receive(); }
  bool has_input() const;
  void close() { socket_.reset(); }

 private:
  bool receive();

  Descriptor socket_;
  std::string unread_;
};

// A daemon that serves HTTP on loopback, with the two tokens above.
struct HttpDaemon {
  explicit HttpDaemon(std::vector<std::string> settings = {});

  // Each on a connection of its own.
  Reply ask(std::string_view request) const { return HttpClient(address).ask(request); }
  Reply execute(const Job& job) const { return ask(post(job.params())); }
  std::string metrics() const { return ask(head("GET", "/metrics", kBearer)).body; }

  // The value of a series, written with its labels as /metrics writes it.
  double metric(std::string_view series) const;
  [[nodiscard]] bool metric_becomes(std::string_view series, double value) const;

  TempFolder files;
  Daemon daemon;
  std::string address;
};

// Nothing if it is neither on the PATH nor in /usr/sbin.
std::optional<std::string> find_tool(std::string_view name);

// The path of a file in packaging/.
std::string packaged(std::string_view name);

}  // namespace sandboxd::test
