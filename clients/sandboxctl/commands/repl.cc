#include "clients/sandboxctl/repl/repl.h"

#include <unistd.h>

#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/options/session_options.h"

namespace sandboxd::cli {
namespace {

class ReplCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"--profile", &profile_, "NAME", "The libraries that the code needs, such as documents or data"},
        {"--language",
         &language_,
         "NAME",
         "The code's language",
         {"javascript", "typescript", "python", "shell"}},
        {"--values",
         &values_,
         "FORMAT",
         "How values are shown, by default text on a terminal",
         {"text", "json"}},
        {"--no-history", &forgets_lines_, "", "Neither read nor save the lines of other runs"}};
    session_.add_to(options);
    return {
        "repl", "Run code line by line in one session", std::move(options),
        "Type .help in it for its commands and keys. Where stdin is no terminal, the exit status is that of "
        "the worst outcome."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    auto terms = session_.parse();
    if (!terms) return usage_fault(terms.error());
    // However the repl ends, a closed stdout included, its session is closed first.
    const DeferredInterrupts interrupts;
    std::signal(SIGPIPE, SIG_IGN);
    Client client(common, terms->settings);
    Notebook notebook(client,
                      terms->open.add_present("profile", profile_).add_present("language", language_).str());
    auto status =
        run_repl(client, notebook,
                 {.describe_params =
                      JsonObject().add_present("profile", profile_).add_present("language", language_).str(),
                  .shows_text = values_ ? values_ == "text" : ::isatty(STDOUT_FILENO) == 1,
                  .keeps_history = !forgets_lines_});
    if (!status) status.error().message = with_limit_options(status.error().message);
    return status;
  }

 private:
  std::optional<std::string> profile_;
  std::optional<std::string> language_;
  std::optional<std::string> values_;
  bool forgets_lines_ = false;
  SessionOptions session_;
};

}  // namespace

std::unique_ptr<Command> make_repl_command() {
  return std::make_unique<ReplCommand>();
}

}  // namespace sandboxd::cli
