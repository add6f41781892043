#pragma once

#include <optional>
#include <string>

#include "base/tls/tls.h"
#include "clients/sandboxctl/options/command.h"
#include "policy/network/url.h"

namespace sandboxd::cli {

constexpr std::string_view kFileIsRemote =
    "the configuration file is on the daemon's machine: run this there, on its socket, or give --config FILE";

// --url, else $SANDBOXD_URL unless there is a --socket.
std::optional<std::string> find_url(const CommonOptions& common);

// The address of /v1/rpc, from a daemon's base address: http, https, ws or wss. An error never shows a
// password.
Result<Url> parse_daemon_url(std::string_view written);

// What is wrong with the flags that name a daemon, before any is used.
Result<> check_common_options(const CommonOptions& common);

// All that is needed to reach a daemon by its URL.
struct Remote {
  Url url;
  std::string token;
  // Only for https.
  std::optional<TlsContext> tls;

  // Reads the files afresh, so that a command that stays picks up a new token when it reconnects.
  static Result<Remote> load(std::string_view url, const CommonOptions& common);
};

}  // namespace sandboxd::cli
