#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "clients/sandboxctl/daemon/connection.h"
#include "clients/sandboxctl/options/command.h"

// What the commands that inspect and steer a daemon have in common.
namespace sandboxd::cli {

// The fault that a result with `ok: false` stands for.
Fault refusal_in(const JsonValue& result);

// The result of `method`, as raw JSON. One that is not `ok` is a fault.
Attempt<std::string> request(Connection& connection, std::string_view method, std::string_view params = "{}");

// A command that makes one request, and shows the result to people or, with --json, prints it.
class RequestCommand : public Command {
 public:
  Usage usage() final;
  Attempt<ExitStatus> run(const CommonOptions& common) final;

 protected:
  explicit RequestCommand(std::string method) : method_(std::move(method)) {}

  virtual Usage own_usage() = 0;
  virtual std::string method() const { return method_; }
  // An error is the user's.
  virtual Result<std::string> params() const { return "{}"; }
  // The text for stdout. Remarks go to stderr.
  virtual std::string render(const JsonValue& result) const = 0;
  // Whether a result that is `ok` tells of something that the command must fail for.
  virtual bool is_bad_news(const JsonValue& /*result*/) const { return false; }

 private:
  std::string method_;
  bool json_ = false;
};

Option json_option(bool& target);

void print_warnings_in(const JsonValue& result);

// Warns of the keys that a reload could not put in force.
void print_need_restart(const JsonValue& reloaded);

// The name of the user in a job's `uid`, or the number where it has none; else its `caller`.
std::string show_user(const JsonValue& job);

}  // namespace sandboxd::cli
