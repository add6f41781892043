#include "supervisor/transports/http/tokens.h"

#include <strings.h>

#include <algorithm>

#include "base/strings.h"
#include "policy/config/tokens.h"

namespace sandboxd::http {
namespace {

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
  const auto lists = read_tokens(config);
  RETURN_IF_FAILED(lists);
  Tokens tokens;
  for (const std::string& secret : lists->for_jobs) tokens.tokens_.push_back({secret, Clearance::Jobs});
  for (const std::string& secret : lists->for_metrics) tokens.tokens_.push_back({secret, Clearance::Metrics});
  return tokens;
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
