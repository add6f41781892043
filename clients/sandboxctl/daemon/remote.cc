#include "clients/sandboxctl/daemon/remote.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"
#include "ipc/broker_messages.h"
#include "ipc/websocket/websocket.h"
#include "policy/config/ascii_file.h"
#include "policy/config/tokens.h"

namespace sandboxd::cli {
namespace {

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || value[0] == '\0') return std::nullopt;
  return value;
}

// A pipe, as from `<(command)`, can be read only once, so what it held is remembered.
Result<std::string> read_credential(const std::string& path) {
  static std::map<std::string, std::string> from_pipes;
  if (const auto known = from_pipes.find(path); known != from_pipes.end()) return known->second;
  auto content = read_file(path, kMiB).transform(decode_ascii_file);
  if (std::error_code ignored; content && !std::filesystem::is_regular_file(path, ignored))
    from_pipes[path] = *content;
  return content;
}

Result<std::string> find_token(const CommonOptions& common) {
  const auto content =
      common.token_file ? read_credential(*common.token_file) : variable("SANDBOXD_TOKEN").value_or("");
  if (!content) return failure("--token-file: {}", content.error());
  if (!common.token_file && content->empty())
    return failure("a URL needs a token: give --token-file FILE, or set SANDBOXD_TOKEN");
  return parse_tokens(*content, common.token_file.value_or("SANDBOXD_TOKEN"))
      .transform([](const auto& tokens) { return tokens.front(); });
}

Result<TlsContext> load_roots(const CommonOptions& common) {
  auto path = common.ca_file ? common.ca_file : variable("SANDBOXD_CA_FILE");
  if (!path) {
    const auto* found =
        std::ranges::find_if(kRootFiles, [](const char* file) { return ::access(file, F_OK) == 0; });
    if (found == kRootFiles.end())
      return failure("this host has no list of trusted roots: give --ca-file FILE");
    path = *found;
  }
  const auto roots = read_credential(*path);
  RETURN_IF_FAILED(roots);
  auto context = TlsContext::for_client(*roots);
  if (!context) return failure("{}: {}", printable(*path), context.error());
  return context;
}

}  // namespace

std::optional<std::string> find_url(const CommonOptions& common) {
  return common.url || common.socket ? common.url : variable("SANDBOXD_URL");
}

Result<Url> parse_daemon_url(std::string_view written) {
  written = trim(written);
  const std::string scheme = lower_case(written.substr(0, written.find("://")));
  if (scheme != "http" && scheme != "https" && scheme != "ws" && scheme != "wss")
    return failure("the daemon's URL must start with http://, https://, ws:// or wss://");
  auto url = Url::parse(text("{}{}", scheme.ends_with('s') && scheme != "ws" ? "https" : "http",
                             written.substr(scheme.size())));
  if (!url) return failure("the daemon's URL {}", url.error());
  while (url->path.ends_with('/')) url->path.pop_back();
  if (!url->path.ends_with(kRpcPath)) url->path += kRpcPath;
  return url;
}

Result<> check_common_options(const CommonOptions& common) {
  if (common.url && common.socket) return failure("give --socket or --url, not both");
  if (common.url) RETURN_IF_FAILED(parse_daemon_url(*common.url));
  if (!find_url(common) && (common.token_file || common.ca_file))
    return failure("--token-file and --ca-file are for a daemon that --url or SANDBOXD_URL names");
  return {};
}

Result<Remote> Remote::load(std::string_view url, const CommonOptions& common) {
  auto parsed = parse_daemon_url(url);
  RETURN_IF_FAILED(parsed);
  auto token = find_token(common);
  RETURN_IF_FAILED(token);
  Remote remote{std::move(*parsed), std::move(*token)};

  // A load balancer sends every connection with one key to one daemon, which is where our sessions are.
  static const std::string affinity = random_hex(16);
  std::string& query = remote.url.query;
  if (!query.contains("?affinity=") && !query.contains("&affinity="))
    query += text("{}affinity={}", query.empty() ? '?' : '&', affinity);

  if (remote.url.origin.is_https) {
    auto roots = load_roots(common);
    RETURN_IF_FAILED(roots);
    remote.tls = std::move(*roots);
  }
  return remote;
}

}  // namespace sandboxd::cli
