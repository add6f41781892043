#pragma once

#include <array>
#include <string_view>

#include "clients/sandboxctl/options/session_options.h"

namespace sandboxd::cli {

// A tool that runs code.
struct Runner {
  std::string_view name;
  std::string_view title;
  // Its built-in profile, which has the language's name. Empty where the call may choose one.
  std::string_view language;
};

constexpr auto kRunners = std::to_array<Runner>({{"run_javascript", "Run JavaScript", ""},
                                                 {"run_python", "Run Python", "python"},
                                                 {"run_shell", "Run a shell script", "shell"}});

// It is offered while other servers are wrapped.
constexpr std::string_view kSearchTool = "search_tools";

// Where state is named by a handle, a model that forgets its handle opens a session with every call.
constexpr std::size_t kMostHandles = 16;

struct ToolOptions {
  SessionTerms terms;
  bool keeps_state = false;
  bool has_workspace = false;
  std::size_t max_output_bytes = 0;
};

}  // namespace sandboxd::cli
