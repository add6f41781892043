#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/input/json_file.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/options/environment_options.h"
#include "clients/sandboxctl/options/limit_options.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {
namespace {

class DescribeCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"--profile", &profile_, "NAME", "The profile to describe"},
        {"--language",
         &language_,
         "NAME",
         "The language to describe",
         {"javascript", "typescript", "python", "shell"}},
        {"--tools", &tools_, "FILE", "A JSON array of tools, whose declarations are added"},
        json_option(json_)};
    environment_.add_to(options);
    limits_.add_to(options);
    return {"describe", "Print what a model should be told of the sandbox", std::move(options)};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    const auto limits = limits_.parse();
    if (!limits) return usage_fault(limits.error());
    auto params = environment_.parse();
    if (!params) return usage_fault(params.error());
    params->add_present("profile", profile_).add_present("language", language_).add("limits", limits->json);
    if (tools_) {
      const auto tools = read_json_file(*tools_, print_note);
      if (!tools) return usage_fault("--tools: " + tools.error());
      params->add("tools", RawJson{*tools});
    }

    const DeferredInterrupts interrupts;
    auto daemon = connect_or_start_daemon(common, limits->settings);
    RETURN_IF_FAILED(daemon);
    const auto answer = daemon->connection.call("describe", params->str());
    if (!answer)
      return std::unexpected(Fault(with_limit_options(answer.error().message), answer.error().status));
    const JsonValue result(*answer);
    if (json_) RETURN_IF_FAILED(print_json(*answer));
    if (!result["ok"].is_true()) return std::unexpected(refusal_in(result));
    if (!json_) RETURN_IF_FAILED(print_text(printable_lines(trim(result["prompt"].string())) + '\n'));
    return ExitStatus::Success;
  }

 private:
  std::optional<std::string> profile_;
  std::optional<std::string> language_;
  std::optional<std::string> tools_;
  bool json_ = false;
  EnvironmentOptions environment_;
  LimitOptions limits_{LimitOptions::Tools::Included};
};

}  // namespace

std::unique_ptr<Command> make_describe_command() {
  return std::make_unique<DescribeCommand>();
}

}  // namespace sandboxd::cli
