#include "supervisor/transports/http/tokens.h"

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

Grant grant_of(std::string_view secret, const std::vector<Token>& tokens) {
  Grant grant;
  for (const Token& token : tokens) {
    if (!matches(secret, token.secret)) continue;
    if (!token.caller.empty())
      grant.caller = Caller{.name = token.caller, .is_administrator = token.is_administrator};
    // The metrics tell of every caller's jobs, so an ordinary client may not read them.
    if (token.caller.empty() || token.caller == kHttpCaller || token.is_administrator)
      grant.may_read_metrics = true;
  }
  return grant;
}

}  // namespace sandboxd::http
