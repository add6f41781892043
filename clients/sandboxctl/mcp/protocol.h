#pragma once

#include <array>
#include <string_view>

#include "base/version.h"
#include "ipc/json/writer.h"

// The Model Context Protocol's names, for its server and its client. A version is a date, so they sort as
// text.
namespace sandboxd::cli::mcp {

// Every request names it in `_meta`, and no state belongs to the connection.
constexpr std::string_view kStatelessVersion = "2026-07-28";
// Those that `initialize` agrees on, newest first.
constexpr auto kHandshakeVersions =
    std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
constexpr std::string_view kVersionWithBatches = "2025-03-26";
// It has links to resources too.
constexpr std::string_view kFirstVersionWithStructuredContent = "2025-06-18";
constexpr std::string_view kFirstVersionWithoutNullIds = "2025-11-25";

constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr const char* kClientCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr const char* kClientInfoKey = "io.modelcontextprotocol/clientInfo";
constexpr const char* kServerInfoKey = "io.modelcontextprotocol/serverInfo";
constexpr const char* kSubscriptionKey = "io.modelcontextprotocol/subscriptionId";

constexpr std::string_view kToolsChanged = "notifications/tools/list_changed";
constexpr std::string_view kCancelled = "notifications/cancelled";

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kUnsupportedVersion = -32022;
// Until the stateless version, which says `kInvalidParams`.
constexpr int kResourceNotFound = -32002;

inline JsonObject implementation() {
  return JsonObject().add("name", "sandboxd").add("version", version());
}

inline JsonObject envelope() {
  return JsonObject().add("jsonrpc", "2.0");
}

inline JsonObject error(int code, std::string_view message) {
  return JsonObject().add("code", code).add("message", message);
}

inline std::string notification(std::string_view method, const JsonObject& params) {
  return envelope().add("method", method).add("params", params).str();
}

}  // namespace sandboxd::cli::mcp
