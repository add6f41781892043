#include "supervisor/transports/http/request_parser.h"

#include <algorithm>
#include <cctype>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/rfc7230.hpp>

#include "base/strings.h"
#include "base/units.h"

namespace sandboxd::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::string_view;
using beast::http::field;

// Those of a host and a port, in RFC 3986.
bool is_host_character(unsigned char byte) {
  return std::isalnum(byte) != 0 || std::string_view("-._~%!$&'()*+,;=:[]").contains(static_cast<char>(byte));
}

Response headers_too_large(std::size_t limit) {
  return refuse(kHeadersTooLarge, text("The headers are larger than http.max_headers, which is {}.",
                                       format_size(static_cast<std::int64_t>(limit))));
}

}  // namespace

class RequestParser::Beast final : public beast::http::basic_parser<true> {
 public:
  RequestHead head;
  int host_count = 0;
  bool is_host_malformed = false;
  std::function<void(std::string_view)> on_body;

 private:
  void on_request_impl(beast::http::verb /*verb*/, string_view method, string_view target, int version,
                       error_code& /*error*/) override {
    head.method = method;
    head.target = target;
    head.is_http_1_0 = version < 11;
  }

  void on_field_impl(field name, string_view /*spelling*/, string_view value, error_code& error) override {
    if (name == field::authorization) {
      if (!head.authorization.empty()) error = beast::http::error::bad_field;
      head.authorization = value;
    }
    if (name == field::host) {
      ++host_count;
      is_host_malformed = !std::ranges::all_of(value, is_host_character);
    }
    // Two are joined, and so match no origin that is listed.
    if (name == field::origin) head.origin = (head.origin ? *head.origin + ", " : "") + lower_case(value);
    if (name == field::upgrade && beast::http::token_list(value).exists("websocket"))
      head.asks_for_websocket = true;
    if (name == field::sec_websocket_key) head.websocket_key += value;
    if (name == field::sec_websocket_version) head.websocket_version += value;
    if (name == field::sec_websocket_protocol) (head.websocket_protocols += value) += ',';
    if (name == field::expect) head.expect = lower_case(value);
    if (name == field::content_encoding) head.content_encoding = lower_case(value);
    // A proxy in front might find the end of such a body elsewhere than Beast does.
    if (name == field::transfer_encoding && (head.is_http_1_0 || !beast::iequals(value, "chunked")))
      error = beast::http::error::bad_transfer_encoding;
  }

  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, error_code& /*error*/) override {}

  std::size_t on_body_impl(string_view bytes, error_code& /*error*/) override {
    on_body(bytes);
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, string_view bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int /*status*/, string_view /*reason*/, int /*version*/,
                        error_code& /*error*/) override {}
  void on_trailer_field_impl(field /*name*/, string_view /*spelling*/, string_view /*value*/,
                             error_code& /*error*/) override {}
  void on_header_impl(error_code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, string_view /*extensions*/,
                            error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

RequestParser::RequestParser(std::int64_t max_header_bytes, std::function<void(std::string_view)> on_body)
    : beast_(std::make_unique<Beast>()), max_header_bytes_(static_cast<std::size_t>(max_header_bytes)) {
  beast_->on_body = std::move(on_body);
  beast_->header_limit(static_cast<std::uint32_t>(max_header_bytes));
  // The caller holds the body to its limit, once it knows who is asking.
  beast_->body_limit(boost::none);
}

RequestParser::~RequestParser() = default;

const RequestHead& RequestParser::head() const {
  return beast_->head;
}

std::expected<RequestParser::Progress, Response> RequestParser::read(std::string& input) {
  const bool had_head = beast_->is_header_done();
  std::size_t used = 0;
  error_code error;
  while (!error && used < input.size() && !beast_->is_done() && beast_->is_header_done() == had_head)
    used += beast_->put(boost::asio::const_buffer(input.data() + used, input.size() - used), error);
  input.erase(0, used);

  const bool needs_more = error == beast::http::error::need_more;
  // The second case is a chunk's header, or a trailer, that never ends.
  if (error == beast::http::error::header_limit || (needs_more && input.size() > max_header_bytes_))
    return std::unexpected(headers_too_large(max_header_bytes_));
  if (error && !needs_more)
    return std::unexpected(refuse(kBadRequest, text("The request is not HTTP/1.1: {}.", error.message())));
  if (had_head || !beast_->is_header_done())
    return beast_->is_done() ? Progress::IsDone : Progress::NeedsMore;

  // RFC 9112, section 3.2.
  if (beast_->host_count > 1 || beast_->is_host_malformed ||
      (beast_->host_count == 0 && !beast_->head.is_http_1_0))
    return std::unexpected(
        refuse(kBadRequest, "The request is not HTTP/1.1: it needs exactly one valid Host header."));
  beast_->head.keeps_alive = beast_->keep_alive();
  beast_->head.asks_for_websocket &= beast_->upgrade() && !beast_->head.is_http_1_0;
  beast_->head.has_body = !beast_->is_done();
  if (const auto length = beast_->content_length()) beast_->head.content_length = *length;
  return Progress::HasHead;
}

}  // namespace sandboxd::http
