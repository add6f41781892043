#pragma once

#include <string>
#include <string_view>

#include "clients/sandboxctl/options/exit_status.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {

// The code that an error's position refers to.
struct Source {
  std::string_view name;
  std::string_view code;
};

// For any result with `ok` and `error`.
ExitStatus exit_status_of(const JsonValue& outcome);

// An outcome's `error` for stderr: its message, source line with a caret, stack and hint.
std::string render_error(const JsonValue& error, const Source& source = {});

// Prints one job's log on stderr, each entry once.
class LogPrinter {
 public:
  // For the params of an `event` notification.
  void print_event(const JsonValue& entry);

  // Prints the entries of the outcome that no event brought.
  void print_rest(const JsonValue& outcome) const;

 private:
  std::size_t printed_ = 0;
};

}  // namespace sandboxd::cli
