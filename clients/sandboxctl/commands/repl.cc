#include <sys/signalfd.h>

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/notebook.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/input/line_input.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/options/session_options.h"
#include "clients/sandboxctl/repl/incomplete.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"

namespace sandboxd::cli {
namespace {

constexpr std::string_view kSourceName = "<repl>";

// From here on, Ctrl-C makes this readable and does nothing else.
Descriptor capture_ctrl_c() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  Descriptor captured(::signalfd(-1, &signals, SFD_CLOEXEC));
  if (captured) ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return captured;
}

Result<std::string> decode_line(const std::string& line) {
  constexpr std::string_view kRemedy = "convert it to UTF-8, or give the file to sandboxctl run";
  // Lines are split before they are decoded, which UTF-16 does not survive.
  if (line.contains('\0')) return failure("the input has a zero byte, as UTF-16 does: {}", kRemedy);
  auto decoded = decode_text({std::string(kSourceName), line}, {.remedy = kRemedy}, print_note);
  RETURN_IF_FAILED(decoded);
  return std::move(decoded->content);
}

class Repl {
 public:
  Repl(Client& client, Notebook& notebook, std::string_view language)
      : client_(client),
        notebook_(notebook),
        is_python_(language == "python"),
        is_shell_(language == "shell") {}

  Attempt<ExitStatus> run() {
    RETURN_IF_FAILED(open());
    if (is_interactive_) {
      ctrl_c_ = capture_ctrl_c();
      print_note("Ctrl-C aborts a job, and Ctrl-D leaves");
    }
    for (;;) {
      const auto line = read_line();
      RETURN_IF_FAILED(line);
      const auto& entered = *line;
      if (!entered) break;
      RETURN_IF_FAILED(enter(*entered));
    }
    if (is_interactive_) write_stderr("\n");
    if (is_block_open_) RETURN_IF_FAILED(run_entry());
    give_up_entry();
    return is_interactive_ ? ExitStatus::Success : worst_;
  }

 private:
  Client::Answer keep_answer() {
    is_answered_ = false;
    return [this](const Attempt<std::string>& answer) {
      answer_ = answer;
      is_answered_ = true;
    };
  }

  Attempt<> open() {
    notebook_.open(keep_answer());
    while (!is_answered_) RETURN_IF_FAILED(wait());
    RETURN_IF_FAILED(answer_);
    if (const JsonValue result(*answer_); !result["ok"].is_true()) return std::unexpected(refusal_in(result));
    return {};
  }

  // Serves whatever happens next. Input waits while an answer is due.
  Result<> wait() {
    std::array ready{client_.interest(), pollfd{.fd = ctrl_c_.get(), .events = POLLIN},
                     is_answered_ ? input_.interest() : pollfd{.fd = -1}};
    RETURN_IF_FAILED(wait_for(ready));
    client_.advance(ready[0].revents);
    // Ctrl-C empties the terminal's input, so a read might now block.
    if (ready[1].revents != 0) return interrupt();
    return ready[2].revents != 0 ? input_.read() : Result<>();
  }

  Result<> interrupt() {
    signalfd_siginfo signal{};
    if (::read(ctrl_c_.get(), &signal, sizeof signal) < 0) return system_failure("cannot read a signal");
    write_stderr("\n");
    if (job_) {
      cancel_job(client_, *job_);
    } else {
      entry_.clear();
      is_block_open_ = false;
      prompt();
    }
    return {};
  }

  void prompt() const {
    if (is_interactive_) write_stderr(entry_.empty() ? "> " : "... ");
  }

  // Nothing at the end of the input.
  Result<std::optional<std::string>> read_line() {
    prompt();
    for (;;) {
      if (auto line = input_.take(); line || input_.has_ended()) return line;
      RETURN_IF_FAILED(wait());
    }
  }

  Attempt<> enter(const std::string& line) {
    if (trim(line).empty()) {
      // In a file, a blank line within a function means nothing.
      if (is_interactive_ && is_block_open_) RETURN_IF_FAILED(run_entry());
      if (is_interactive_) give_up_entry();
      if (!entry_.empty()) entry_ += '\n' + line;
      return {};
    }
    const auto decoded = decode_line(line);
    if (!decoded) return drop_entry({decoded.error(), ExitStatus::Usage});
    const bool is_decorated = entry_.substr(entry_.rfind('\n') + 1).starts_with('@');
    if (is_block_open_ && !is_decorated && !continues_python_block(*decoded)) RETURN_IF_FAILED(run_entry());
    entry_ += (entry_.empty() ? "" : "\n") + *decoded;
    is_block_open_ = is_python_ && starts_python_block(entry_);
    return is_block_open_ ? Attempt<>() : run_entry();
  }

  Attempt<> run_entry() {
    is_block_open_ = false;
    logs_ = LogPrinter();
    job_ =
        std::make_shared<Job>(Job{.params = JsonObject().add("code", entry_).add("stream", !is_shell_),
                                  .answer = keep_answer(),
                                  .on_event = [this](const JsonValue& entry) { logs_.print_event(entry); }});
    notebook_.run(job_);
    while (!is_answered_) RETURN_IF_FAILED(wait());
    job_.reset();

    const auto shown = show_answer();
    if (const Loss loss = notebook_.take_loss(); loss != Loss::Nothing) print_note(describe_loss(loss));
    return shown;
  }

  // A person can put it right and go on. The rest of a file would depend on what has not run.
  Attempt<> drop_entry(const Fault& fault) {
    if (!is_interactive_) return std::unexpected(fault);
    print_fault(fault.message);
    entry_.clear();
    is_block_open_ = false;
    return {};
  }

  Attempt<> show_answer() {
    if (!answer_) return drop_entry(answer_.error());
    const JsonValue outcome(*answer_, "value");
    if (is_incomplete(entry_, outcome["error"])) return {};
    logs_.print_rest(outcome);
    if (outcome["ok"].is_true()) {
      RETURN_IF_FAILED(show_value(outcome.has("value") ? outcome.payload() : "null"));
      entry_.clear();
    }
    give_up_entry();
    return {};
  }

  Attempt<> show_value(std::string_view json) {
    if (is_python_ && json == "null") return {};
    if (!is_shell_) return print_json(json);
    const JsonValue value(json);
    RETURN_IF_FAILED(print_text(printable_lines(value["stdout"].string())));
    write_stderr(printable_lines(value["stderr"].string()));
    if (const auto status = value["exitCode"].integer().value_or(0); status != 0) {
      print_note(text("exit status {}", status));
      worst_ = std::max(worst_, ExitStatus::UserError);
    }
    return {};
  }

  // Shows the error that the entry so far has met, if there is an entry.
  void give_up_entry() {
    if (entry_.empty()) return;
    const JsonValue outcome(*answer_, "value");
    write_stderr(render_error(outcome["error"], {kSourceName, entry_}));
    worst_ = std::max(worst_, exit_status_of(outcome));
    entry_.clear();
  }

  Client& client_;
  Notebook& notebook_;
  const bool is_python_;
  const bool is_shell_;
  // The entry is a block of Python, which has not been sent since it may go on.
  bool is_block_open_ = false;
  const bool is_interactive_ = ::isatty(STDIN_FILENO) == 1;
  Descriptor ctrl_c_;
  LineInput input_;
  // The lines of code that is not complete yet.
  std::string entry_;
  std::shared_ptr<Job> job_;
  LogPrinter logs_;
  Attempt<std::string> answer_;
  bool is_answered_ = true;
  ExitStatus worst_ = ExitStatus::Success;
};

class ReplCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"--profile", &profile_, "NAME", "The libraries that the code needs, such as documents or data"},
        {"--language",
         &language_,
         "NAME",
         "The code's language",
         {"javascript", "typescript", "python", "shell"}}};
    session_.add_to(options);
    return {"repl", "Run code line by line in one session", std::move(options),
            "Where stdin is no terminal, the exit status is that of the worst outcome."};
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
    Repl repl(client, notebook, language_.value_or(profile_.value_or("")));
    auto status = repl.run();
    notebook.close();
    client.finish();
    if (!status) status.error().message = with_limit_options(status.error().message);
    return status;
  }

 private:
  std::optional<std::string> profile_;
  std::optional<std::string> language_;
  SessionOptions session_;
};

}  // namespace

std::unique_ptr<Command> make_repl_command() {
  return std::make_unique<ReplCommand>();
}

}  // namespace sandboxd::cli
