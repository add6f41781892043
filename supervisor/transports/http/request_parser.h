#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "supervisor/transports/http/response.h"

namespace sandboxd::http {

// What the daemon needs of a request's line and headers.
struct RequestHead {
  std::string method;
  std::string target;
  bool is_http_1_0 = false;
  bool keeps_alive = false;
  std::string authorization;
  bool asks_for_websocket = false;
  std::string websocket_key;
  std::string websocket_version;
  // With commas between them.
  std::string websocket_protocols;
  // These three are in lower case.
  std::optional<std::string> origin;
  std::string expect;
  std::string content_encoding;
  bool has_body = false;
  // Nothing for a chunked body.
  std::optional<std::uint64_t> content_length;
};

// Takes one request apart as it arrives. Boost.Beast stays in its .cc file.
class RequestParser {
 public:
  enum class Progress : std::uint8_t { NeedsMore, HasHead, IsDone };

  // `on_body` gets the body in slices, without its chunk framing.
  RequestParser(std::int64_t max_header_bytes, std::function<void(std::string_view)> on_body);
  ~RequestParser();

  // Removes from `input` what it has used. It stops once at the end of the head, before any of the body.
  std::expected<Progress, Response> read(std::string& input);

  const RequestHead& head() const;

 private:
  class Beast;
  std::unique_ptr<Beast> beast_;
  std::size_t max_header_bytes_;
};

}  // namespace sandboxd::http
