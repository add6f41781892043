#include "supervisor/transports/http/response.h"

#include <array>
#include <ctime>

#include "base/result.h"

namespace sandboxd::http {
namespace {

std::string_view reason_phrase(int status) {
  switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 408: return "Request Timeout";
    case 413: return "Content Too Large";
    case 415: return "Unsupported Media Type";
    case 417: return "Expectation Failed";
    case 422: return "Unprocessable Content";
    case 426: return "Upgrade Required";
    case 429: return "Too Many Requests";
    case 431: return "Request Header Fields Too Large";
    case 500: return "Internal Server Error";
    case 503: return "Service Unavailable";
    default: return "";
  }
}

// The daemon stays in the C locale, whose names for days and months are the ones that HTTP wants.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 40> date;
  return {date.data(), std::strftime(date.data(), date.size(), "%a, %d %b %Y %H:%M:%S GMT", &parts)};
}

}  // namespace

Response refuse(const Refusal& refusal, std::string_view message, std::string headers) {
  JsonObject error;
  error.add("code", refusal.code)
      .add("isSystemError", refusal.status >= 500)
      .add("retryable", refusal.retryable)
      .add("message", message);
  return {.status = refusal.status,
          .headers = std::move(headers),
          .body = {JsonObject().add("ok", false).add("error", error).str(), "\n"}};
}

std::string head_of(const Response& response, Afterwards afterwards) {
  const bool is_temporary = response.status == 429 || response.status == 503;
  return text(
      "HTTP/1.1 {} {}\r\nDate: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n{}{}\r\n",
      response.status, reason_phrase(response.status), date_now(), response.content_type,
      response.body.size(), afterwards == Afterwards::Close ? "close" : "keep-alive",
      is_temporary ? "Retry-After: 1\r\n" : "", response.headers);
}

}  // namespace sandboxd::http
