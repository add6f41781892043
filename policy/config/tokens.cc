#include "policy/config/tokens.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "policy/caller_names.h"
#include "policy/config/ascii_file.h"

namespace sandboxd {

Result<std::vector<std::string>> parse_tokens(std::string_view content, std::string_view path) {
  std::vector<std::string> tokens;
  for (const std::string_view line : split(content, "\r\n")) {
    const std::string_view token = trim(line);
    if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
      return failure("{} must hold one token a line, in ASCII and without spaces", printable(path));
    if (!token.empty()) tokens.emplace_back(token);
  }
  if (tokens.empty()) return failure("{} holds no token", printable(path));
  return tokens;
}

Result<std::vector<Token>> read_tokens(const Config& config) {
  constexpr std::int64_t kLargestTokenFile = 64 * kKiB;
  std::vector<Token> tokens;
  if (config.http.listen.empty()) return tokens;
  std::map<std::string, std::string> keys_by_secret;
  const auto add = [&](const std::string& key, const std::string& path, Token token) -> Result<> {
    if (path.empty()) return {};
    const auto secrets = read_ascii_file(path, kLargestTokenFile).and_then([&](const std::string& content) {
      return parse_tokens(content, path);
    });
    if (!secrets) return failure("{}: {}", key, secrets.error());
    for (const std::string& secret : *secrets) {
      if (const auto& first = keys_by_secret.emplace(secret, key).first->second;
          first != key && !token.caller.empty())
        return failure("{} and {} hold the same token, and each caller needs its own", first, key);
      token.secret = secret;
      tokens.push_back(token);
    }
    return {};
  };
  RETURN_IF_FAILED(add("http.token_file", config.http.token_file, {.caller = std::string(kHttpCaller)}));
  for (const auto& [name, client] : config.clients) {
    RETURN_IF_FAILED(add(text("clients.{}.token_file", name), client.token_file,
                         {.caller = caller_name(name), .is_administrator = client.is_administrator}));
  }
  RETURN_IF_FAILED(add("http.metrics_token_file", config.http.metrics_token_file, {}));
  if (!tokens.empty()) return tokens;
  return failure(
      "http.listen is set, but http.token_file is not, and there is no [clients.NAME]; make a token with "
      "`openssl rand -hex 32 > FILE`");
}

}  // namespace sandboxd
