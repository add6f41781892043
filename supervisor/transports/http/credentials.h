#pragma once

#include "policy/config/tls_files.h"
#include "policy/config/tokens.h"

namespace sandboxd::http {

// What HTTP reads from files, at the start and at each reload.
struct Credentials {
  std::vector<Token> tokens;
  std::optional<TlsContext> tls;

  static Result<Credentials> load(const Config& config) {
    auto tokens = read_tokens(config);
    RETURN_IF_FAILED(tokens);
    auto tls = read_tls_files(config.http);
    RETURN_IF_FAILED(tls);
    return Credentials{std::move(*tokens), std::move(*tls)};
  }
};

}  // namespace sandboxd::http
