#include "policy/config/tokens.h"

#include <fcntl.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kLargestTokenFile = 64 * kKiB;

// Windows PowerShell's `>` writes UTF-16. A token is ASCII, so any other character need only stay invalid.
std::string without_encoding(std::string_view content) {
  if (content.starts_with("\xEF\xBB\xBF")) return std::string(content.substr(3));
  const bool is_little_endian = content.starts_with("\xFF\xFE");
  if (!is_little_endian && !content.starts_with("\xFE\xFF")) return std::string(content);
  const std::size_t low = is_little_endian ? 0 : 1;
  std::string narrow;
  for (std::size_t at = 2; at + 1 < content.size(); at += 2)
    narrow += content[at + 1 - low] == 0 ? content[at + low] : '\x7F';
  return narrow;
}

Result<std::vector<std::string>> read_token_file(const std::string& path) {
  std::vector<std::string> tokens;
  if (path.empty()) return tokens;
  // A pipe that nobody writes to must not stall a reload.
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
  RETURN_IF_FAILED(file);
  const auto content = read_all(file->get(), path, kLargestTokenFile).transform(without_encoding);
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
