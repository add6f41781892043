#include "policy/config/tokens.h"

#include <algorithm>

#include "base/strings.h"
#include "policy/config/ascii_file.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kLargestTokenFile = 64 * kKiB;

Result<std::vector<std::string>> read_token_file(const std::string& path) {
  std::vector<std::string> tokens;
  if (path.empty()) return tokens;
  const auto content = read_ascii_file(path, kLargestTokenFile);
  RETURN_IF_FAILED(content);
  for (const std::string_view line : split(*content, "\r\n")) {
    const std::string_view token = trim(line);
    if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
      return failure("{} must hold one token a line, in ASCII and without spaces", printable(path));
    if (!token.empty()) tokens.emplace_back(token);
  }
  if (tokens.empty()) return failure("{} holds no token", printable(path));
  return tokens;
}

}  // namespace

Result<TokenLists> read_tokens(const Config::Http& config) {
  if (config.listen.empty()) return {};
  if (config.token_file.empty() && config.metrics_token_file.empty()) {
    return failure(
        "http.listen is set, but http.token_file is not; make one with `openssl rand -hex 32 > FILE`");
  }
  auto for_jobs = read_token_file(config.token_file);
  if (!for_jobs) return failure("http.token_file: {}", for_jobs.error());
  auto for_metrics = read_token_file(config.metrics_token_file);
  if (!for_metrics) return failure("http.metrics_token_file: {}", for_metrics.error());
  return TokenLists{std::move(*for_jobs), std::move(*for_metrics)};
}

}  // namespace sandboxd
