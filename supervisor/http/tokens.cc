#include "supervisor/http/tokens.h"

#include <fcntl.h>
#include <strings.h>

#include <algorithm>

#include "policy/os/files.h"
#include "policy/strings.h"

namespace sandboxd::http {
namespace {

constexpr std::int64_t kLargestFile = 64 * kKiB;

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

// The work done follows the length of `guess` alone. `secret` is not empty.
bool matches(std::string_view guess, std::string_view secret) {
  // Volatile, so that the compiler cannot stop at the first difference.
  volatile std::size_t difference = guess.size() ^ secret.size();
  for (std::size_t at = 0; at < guess.size(); ++at)
    difference = difference | static_cast<unsigned char>(guess[at] ^ secret[at % secret.size()]);
  return difference == 0;
}

}  // namespace

Result<Tokens> Tokens::load(const Config::Http& config) {
  Tokens tokens;
  if (config.listen.empty()) return tokens;
  if (const auto added = tokens.add_file(config.token_file, Clearance::Jobs); !added)
    return failure("http.token_file: {}", added.error());
  if (const auto added = tokens.add_file(config.metrics_token_file, Clearance::Metrics); !added)
    return failure("http.metrics_token_file: {}", added.error());
  if (tokens.tokens_.empty()) {
    return failure(
        "http.listen is set, but http.token_file is not; make one with `openssl rand -hex 32 > FILE`");
  }
  return tokens;
}

Result<> Tokens::add_file(const std::string& path, Clearance clearance) {
  if (path.empty()) return {};
  // A pipe that nobody writes to must not stall a reload.
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
  RETURN_IF_FAILED(file);
  const auto content = read_all(file->get(), path, kLargestFile).transform(without_encoding);
  RETURN_IF_FAILED(content);
  const std::size_t before = tokens_.size();
  for (const std::string_view line : split(*content, "\r\n")) {
    const std::string_view secret = trim(line);
    if (secret.empty()) continue;
    if (!std::ranges::all_of(secret, [](char letter) { return letter > ' ' && letter <= '~'; }))
      return failure("{} must hold one token a line, in ASCII and without spaces", printable(path));
    tokens_.push_back({std::string(secret), clearance});
  }
  if (tokens_.size() == before) return failure("{} holds no token", printable(path));
  return {};
}

Clearance Tokens::clearance_of(std::string_view authorization) const {
  const auto words = split(authorization, " \t");
  Clearance clearance = Clearance::None;
  if (words.size() != 2 || ::strcasecmp(std::string(words[0]).c_str(), "Bearer") != 0) return clearance;
  for (const Token& token : tokens_) {
    if (matches(words[1], token.secret)) clearance = std::max(clearance, token.clearance);
  }
  return clearance;
}

}  // namespace sandboxd::http
