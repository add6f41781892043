#include <unistd.h>

#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/commands/file_options.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/input/code.h"
#include "clients/sandboxctl/input/data_options.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/io/output_file.h"
#include "clients/sandboxctl/options/environment_options.h"
#include "clients/sandboxctl/options/limit_options.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"
#include "policy/config/config.h"

namespace sandboxd::cli {
namespace {

struct Request {
  std::string params;
  // What a private daemon needs in order to accept it.
  std::vector<std::string> settings;
};

void make_room_for(Request& request) {
  const std::int64_t bytes = std::ssize(request.params) + kKiB;
  if (bytes <= Config::Input().max_request_bytes) return;
  request.settings.push_back(text("input.max_request={}B", bytes));
  request.settings.push_back(text("socket.max_buffered={}B", 4 * bytes));
}

class RunCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"script", &file_, "FILE", "The code; - or nothing for stdin"},
        {"-e,--eval", &inline_code_, "CODE", "The code itself"},
        {"--json", &json_, "", "Print the whole outcome, with logs and stats"},
        {"--profile", &profile_, "NAME", "The libraries that the code needs, such as documents or data"},
        {"-o,--output", &output_, "FILE", "Save the value, which may be bytes; - for stdout"},
        {"--language",
         &language_,
         "NAME",
         "The code's language, if its name does not say",
         {"javascript", "typescript", "python", "shell"}},
        {"--form", &form_, "FORM", "The code's form, in place of inferring it", {"body"}},
        {"--tenant", &tenant_, "LABEL", "Whom the job is for"},
        {"--isolation",
         &isolation_,
         "MODE",
         "With tenant, it may reuse a process of that tenant's",
         {"process", "tenant"}},
    };
    environment_.add_to(options);
    files_.add_to(options);
    limits_.add_to(options);
    data_.add_to(options);
    return {"run", "Run code, and print its value as JSON", std::move(options),
            "Exit status: 0 success, 1 user error, 2 usage or bad input, 3 system error."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    if (json_ && output_ == "-") return usage_fault("--json and --output - cannot share stdout");
    if (isolation_ == "tenant" && !tenant_) return usage_fault("--isolation tenant needs --tenant");
    if (output_) RETURN_IF_FAILED(check_output(*output_));
    const auto code = load_code();
    if (!code) return usage_fault(code.error());
    const auto request = make_request(*code);
    if (!request) return usage_fault(request.error());
    const auto answer = execute(common, *request);
    if (!answer)
      return std::unexpected(Fault(with_limit_options(answer.error().message), answer.error().status));

    const JsonValue outcome(*answer, "value");
    if (json_) {
      RETURN_IF_FAILED(print_json(*answer));
    } else {
      logs_.print_rest(outcome);
    }
    const Attempt<> saved = files_.save(*answer);
    const std::string_view value = outcome.has("value") ? outcome.payload() : "null";
    if (!outcome["ok"].is_true()) {
      if (!json_) write_stderr(render_error(outcome["error"], {code->name, code->text}));
    } else if (output_) {
      RETURN_IF_FAILED(save_value(*output_, value));
    } else if (!json_) {
      RETURN_IF_FAILED(print_json(value));
    }
    RETURN_IF_FAILED(saved);
    return exit_status_of(outcome);
  }

 private:
  Result<Code> load_code() const {
    if (inline_code_ && file_) return failure("give a file or -e CODE, not both");
    if (inline_code_) return decode_code({"<eval>", *inline_code_}, print_note);
    const std::string path = file_.value_or("-");
    if (!file_ && ::isatty(STDIN_FILENO) == 1) return failure("give a file, -e CODE, or - to type the code");
    if (path == "-" && data_.reads_stdin())
      return failure("the code and the data cannot both come from stdin");
    return read_code(path, print_note);
  }

  Result<Request> make_request(const Code& code) const {
    auto limits = limits_.parse();
    RETURN_IF_FAILED(limits);
    const auto data = data_.read(print_note);
    RETURN_IF_FAILED(data);
    const auto environment = environment_.parse();
    RETURN_IF_FAILED(environment);
    const auto files = files_.read(limits->settings);
    RETURN_IF_FAILED(files);

    const auto language = language_ ? language_ : code.language;
    JsonObject params;
    params.add("code", code.text)
        .add_present("language", language)
        .add_present("form", form_)
        .add_present("profile", profile_)
        .add_present("tenant", tenant_)
        .add_present("isolation", isolation_)
        .add("limits", limits->json)
        .add_members(*environment)
        .add_members(*files)
        // The shell's output is its value, and would be printed twice.
        .add("stream", !json_ && language != "shell" && profile_ != "shell");
    if (*data) params.add("data", RawJson{**data});
    Request request{std::move(params).str(), std::move(limits->settings)};
    make_room_for(request);
    return request;
  }

  // On Ctrl-C the connection closes, which aborts the job, and a private daemon is gone before we are.
  Attempt<std::string> execute(const CommonOptions& common, const Request& request) {
    const DeferredInterrupts interrupts;
    auto daemon = connect_or_start_daemon(common, request.settings);
    RETURN_IF_FAILED(daemon);
    return daemon->connection.call("execute", request.params,
                                   [this](std::string_view method, const JsonValue& params) {
                                     if (method == "event") logs_.print_event(params);
                                   });
  }

  std::optional<std::string> file_;
  std::optional<std::string> inline_code_;
  std::optional<std::string> language_;
  std::optional<std::string> form_;
  std::optional<std::string> profile_;
  std::optional<std::string> tenant_;
  std::optional<std::string> isolation_;
  std::optional<std::string> output_;
  bool json_ = false;
  EnvironmentOptions environment_;
  FileOptions files_;
  LimitOptions limits_;
  DataOptions data_;
  LogPrinter logs_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace sandboxd::cli
