#pragma once

#include "clients/sandboxctl/daemon/notebook.h"

namespace sandboxd::cli {

struct ReplOptions {
  // For `describe`, which says what language the session speaks.
  std::string describe_params;
  // Values are shown as the language's own REPL shows them, and not as JSON.
  bool shows_text = false;
  bool keeps_history = true;
};

// Runs what comes on stdin, entry by entry, until it ends. Then closes the session.
Attempt<ExitStatus> run_repl(Client& client, Notebook& notebook, const ReplOptions& options);

}  // namespace sandboxd::cli
