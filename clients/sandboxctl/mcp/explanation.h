#pragma once

#include "clients/sandboxctl/options/exit_status.h"
#include "ipc/json/value.h"

// Why a call failed, in words for a model: what happened, where, and whose fault it was.
namespace sandboxd::cli {

struct Explanation {
  std::string code;
  std::string message;
  bool is_retryable = false;
};

// For an outcome's `error`, whose own message gets at most half of `cap`.
Explanation explain_error(const JsonValue& error, std::string_view code, std::size_t cap);

// For a request that has no outcome.
Explanation explain_fault(const Fault& fault);

Explanation explain_bad_arguments(std::string_view reason);

}  // namespace sandboxd::cli
