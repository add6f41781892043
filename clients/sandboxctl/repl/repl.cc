#include "clients/sandboxctl/repl/repl.h"

#include <sys/signalfd.h>

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/input/file.h"
#include "clients/sandboxctl/input/line_input.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/repl/incomplete.h"
#include "clients/sandboxctl/repl/line_editor.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {
namespace {

constexpr std::string_view kSourceName = "<repl>";

constexpr std::string_view kHelp = R"(.help    Show this
.break   Drop the entry that is being typed, as Ctrl-C does
.exit    Leave, as Ctrl-D does

An entry runs as soon as it is complete. A blank line ends one that is not.
Up and Down recall lines, and Ctrl-R searches them. Ctrl-C aborts a running job.
)";

// From here on, Ctrl-C, a new size and a return to the foreground make this readable, and do nothing else.
Descriptor capture_terminal_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGWINCH, SIGCONT}) sigaddset(&signals, signal);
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
  Repl(Client& client, Notebook& notebook, const ReplOptions& options)
      : client_(client), notebook_(notebook), options_(options) {}

  Attempt<ExitStatus> run() {
    RETURN_IF_FAILED(open());
    if (is_interactive_) {
      signals_ = capture_terminal_signals();
      editor_.emplace(options_.keeps_history ? history_file_for(language_) : std::nullopt,
                      [this] { return await_key(); });
      print_note(text("{}; type .help for help, and .exit or Ctrl-D to leave", language_));
    }
    while (!is_leaving_) {
      const auto line = is_interactive_ ? read_typed_line() : read_piped_line();
      RETURN_IF_FAILED(line);
      const auto& entered = *line;
      if (!entered) break;
      RETURN_IF_FAILED(enter(*entered));
    }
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

  Attempt<> await_success() {
    while (!is_answered_) RETURN_IF_FAILED(wait());
    RETURN_IF_FAILED(answer_);
    if (const JsonValue result(*answer_); !result["ok"].is_true()) return std::unexpected(refusal_in(result));
    return {};
  }

  Attempt<> open() {
    notebook_.open(keep_answer());
    RETURN_IF_FAILED(await_success());
    client_.request("describe", options_.describe_params, keep_answer());
    RETURN_IF_FAILED(await_success());
    language_ = JsonValue(*answer_)["language"].string();
    is_python_ = language_ == "python";
    is_shell_ = language_ == "shell";
    return {};
  }

  // Serves whatever happens next, and says whether stdin can be read. Input waits while an answer is due.
  Result<bool> wait() {
    std::array ready{client_.interest(), pollfd{.fd = signals_.get(), .events = POLLIN},
                     is_answered_ ? input_.interest() : pollfd{.fd = -1}};
    RETURN_IF_FAILED(wait_for(ready));
    client_.advance(ready[0].revents);
    if (ready[1].revents == 0) return ready[2].revents != 0;
    RETURN_IF_FAILED(take_signal());
    // Ctrl-C empties the terminal's input, so a read might now block.
    return false;
  }

  Result<> take_signal() {
    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) < 0) return system_failure("cannot read a signal");
    if (signal.ssi_signo != SIGINT) {
      if (editor_ && !job_) signal.ssi_signo == SIGWINCH ? editor_->resize() : editor_->resume();
    } else if (job_) {
      write_stderr("\n");
      cancel_job(client_, *job_);
    } else {
      is_line_dropped_ = true;
    }
    return {};
  }

  bool await_key() {
    do {
      waited_ = wait();
    } while (waited_ == false && !is_line_dropped_);
    return waited_ == true;
  }

  // These two give nothing at the end of the input.
  Result<std::optional<std::string>> read_typed_line() {
    while (editor_) {
      auto line = editor_->read(!entry_.empty() ? "... " : is_python_ ? ">>> " : is_shell_ ? "$ " : "> ");
      RETURN_IF_FAILED(waited_);
      if (!line) write_stderr("\n");
      if (!std::exchange(is_line_dropped_, false)) return line;
      forget_entry();
    }
    return std::nullopt;
  }

  Result<std::optional<std::string>> read_piped_line() {
    for (;;) {
      if (auto line = input_.take(); line || input_.has_ended()) return line;
      const auto is_readable = wait();
      RETURN_IF_FAILED(is_readable);
      if (*is_readable) RETURN_IF_FAILED(input_.read());
    }
  }

  void forget_entry() {
    entry_.clear();
    is_block_open_ = false;
  }

  // In a file, a line within an entry may be a method's name.
  bool is_command(std::string_view word) const {
    if (!entry_.empty()) return is_interactive_ && (word == ".break" || word == ".exit" || word == ".help");
    if (is_interactive_ &&
        ((is_python_ && (word == "exit()" || word == "quit()")) || (is_shell_ && word == "exit")))
      return true;
    return word.size() > 1 && word.starts_with('.') &&
           std::ranges::all_of(word.substr(1), [](char letter) { return letter >= 'a' && letter <= 'z'; });
  }

  Attempt<> obey(std::string_view command) {
    if (command == ".help") return print_text(kHelp);
    forget_entry();
    if (command == ".break") return {};
    is_leaving_ = command == ".exit" || !command.starts_with('.');
    if (is_leaving_) return {};
    print_fault(text("there is no command {}; see .help", command));
    worst_ = std::max(worst_, ExitStatus::UserError);
    return {};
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
    if (is_command(trim(line))) return obey(trim(line));
    const bool is_decorated = entry_.substr(entry_.rfind('\n') + 1).starts_with('@');
    if (is_block_open_ && !is_decorated && !continues_python_block(*decoded)) {
      RETURN_IF_FAILED(run_entry());
      if (is_command(trim(line))) return obey(trim(line));
    }
    entry_ += (entry_.empty() ? "" : "\n") + *decoded;
    is_block_open_ = is_python_ && starts_python_block(entry_);
    return is_block_open_ ? Attempt<>() : run_entry();
  }

  Attempt<> run_entry() {
    is_block_open_ = false;
    logs_ = LogPrinter();
    JsonObject params;
    params.add("code", entry_).add("stream", !is_shell_);
    if (options_.shows_text) params.add("form", "repl");
    job_ = std::make_shared<Job>(
        Job{.params = std::move(params), .answer = keep_answer(), .on_event = [this](const JsonValue& entry) {
              logs_.print_event(entry);
            }});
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
    forget_entry();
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
    if (!is_shell_ && !options_.shows_text) return print_json(json);
    const JsonValue value(json);
    if (!is_shell_) return print_text(printable_lines(value.if_string().value_or("undefined")) + '\n');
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
  const ReplOptions& options_;
  std::string language_;
  bool is_python_ = false;
  bool is_shell_ = false;
  // The entry is a block of Python, which has not been sent since it may go on.
  bool is_block_open_ = false;
  const bool is_interactive_ = ::isatty(STDIN_FILENO) == 1;
  Descriptor signals_;
  LineInput input_;
  std::optional<LineEditor> editor_;
  // How the editor's last wait for a key ended.
  Result<bool> waited_ = true;
  bool is_line_dropped_ = false;
  bool is_leaving_ = false;
  // The lines of code that is not complete yet.
  std::string entry_;
  std::shared_ptr<Job> job_;
  LogPrinter logs_;
  Attempt<std::string> answer_;
  bool is_answered_ = true;
  ExitStatus worst_ = ExitStatus::Success;
};

}  // namespace

Attempt<ExitStatus> run_repl(Client& client, Notebook& notebook, const ReplOptions& options) {
  // It must outlive the last answers, since a job that was cut off still reports to it.
  Repl repl(client, notebook, options);
  auto status = repl.run();
  notebook.close();
  client.finish();
  return status;
}

}  // namespace sandboxd::cli
