#include "policy/network/request.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace sandboxd {
namespace {

std::string folded(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

Result<> add_header_line(OutboundRequest& request, std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos || !is_http_token(line.substr(0, colon)))
    return failure("a header's name is not valid");
  if (!is_header_value(line.substr(colon + 1))) return failure("a header's value has a control character");
  HeaderField field{std::string(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))};
  if (field.is_named("content-length")) {
    request.body_bytes = parse_integer(field.value);
    if (request.body_bytes.value_or(-1) < 0) return failure("its Content-Length is not a number of bytes");
  }
  // As the Fetch standard has it: a server may take the method from one of these.
  if (folded(field.name).starts_with("x-http-method") || field.is_named("x-method-override")) {
    if (std::ranges::any_of(split(field.value, ", \t\""), is_forbidden_method))
      return failure("its header {} names a method that is never sent", field.name);
  }
  if (!is_broker_header(field)) request.headers.push_back(std::move(field));
  return {};
}

}  // namespace

bool HeaderField::is_named(std::string_view other) const {
  return name.size() == other.size() && folded(name) == folded(other);
}

Result<OutboundRequest> OutboundRequest::parse(std::string_view head) {
  constexpr std::size_t kLongestMethod = 32;
  constexpr std::size_t kMostHeaders = 500;
  const std::string_view first = head.substr(0, head.find('\n'));
  const std::string_view method = first.substr(0, first.find(' '));
  if (method == first || method.size() > kLongestMethod || !is_http_token(method))
    return failure("its method is not valid");
  if (is_forbidden_method(method)) return failure("the method {} is never sent", method);
  auto url = Url::parse(first.substr(method.size() + 1));
  if (!url) return failure("its URL {}", url.error());

  OutboundRequest request{std::string(method), std::move(*url)};
  const auto lines = split(head.substr(first.size()), "\n");
  if (lines.size() > kMostHeaders) return failure("it has more than {} headers", kMostHeaders);
  for (const std::string_view line : lines) RETURN_IF_FAILED(add_header_line(request, line));
  return request;
}

void OutboundRequest::set_header(HeaderField field) {
  std::erase_if(headers, [&](const HeaderField& old) { return old.is_named(field.name); });
  headers.push_back(std::move(field));
}

std::string OutboundRequest::str() const {
  std::string head = text("{} {}", method, url.str());
  if (body_bytes) head += text("\ncontent-length:{}", *body_bytes);
  for (const auto& [name, value] : headers) head += text("\n{}:{}", name, value);
  return head;
}

bool is_http_token(std::string_view written) {
  constexpr std::string_view kDelimiters = "\"(),/:;<=>?@[\\]{}";
  return !written.empty() && std::ranges::all_of(written, [&](char letter) {
    return letter > ' ' && letter <= '~' && !kDelimiters.contains(letter);
  });
}

bool is_header_value(std::string_view written) {
  return std::ranges::none_of(
      written, [](unsigned char letter) { return (letter < ' ' && letter != '\t') || letter == '\x7F'; });
}

bool is_forbidden_method(std::string_view method) {
  const std::string name = lower_case(method);
  return name == "connect" || name == "trace" || name == "track";
}

bool is_broker_header(const HeaderField& field) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"connection", "content-length", "expect", "host", "http2-settings", "keep-alive",
       "proxy-authorization", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade"});
  return std::ranges::contains(kNames, folded(field.name));
}

}  // namespace sandboxd
