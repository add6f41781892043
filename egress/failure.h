#pragma once

#include <curl/curl.h>

#include <string>

#include "ipc/network_frames.h"
#include "policy/network/url.h"

namespace sandboxd::egress {

// Why a request failed. The message goes to the script, so it holds no header and no resolved address.
struct Failure {
  NetworkFault fault;
  std::string message;
};

Failure head_too_large();

// For a transfer to `origin` that libcurl ended with `result`.
Failure explain(CURL* transfer, CURLcode result, const Origin& origin);

}  // namespace sandboxd::egress
