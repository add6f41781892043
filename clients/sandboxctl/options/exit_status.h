#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

#include "base/result.h"

namespace sandboxd::cli {

enum class ExitStatus : std::uint8_t { Success = 0, UserError = 1, Usage = 2, SystemError = 3 };

// Why a command cannot go on. A plain Result's error converts to one, as a system error.
struct Fault {
  Fault(std::string reason, ExitStatus exit = ExitStatus::SystemError)
      : message(std::move(reason)), status(exit) {}

  std::string message;
  ExitStatus status;
};

template <typename T = void>
using Attempt = std::expected<T, Fault>;

inline std::unexpected<Fault> usage_fault(std::string message) {
  return std::unexpected(Fault(std::move(message), ExitStatus::Usage));
}

}  // namespace sandboxd::cli
