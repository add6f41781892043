#include "clients/sandboxctl/daemon/requests.h"

#include <pwd.h>

#include <map>

#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {

Fault refusal_in(const JsonValue& result) {
  const JsonValue error = result["error"];
  const std::string hint = error["hint"].string();
  return {text("{}: {}{}", error["code"].string(), error["message"].string(),
               hint.empty() ? "" : " (" + hint + ')'),
          exit_status_of(result)};
}

Attempt<std::string> request(Connection& connection, std::string_view method, std::string_view params) {
  auto answer = connection.call(method, params);
  RETURN_IF_FAILED(answer);
  if (const JsonValue result(*answer); !result["ok"].is_true()) return std::unexpected(refusal_in(result));
  return answer;
}

Usage RequestCommand::usage() {
  Usage described = own_usage();
  described.options.push_back(json_option(json_));
  return described;
}

Attempt<ExitStatus> RequestCommand::run(const CommonOptions& common) {
  const auto members = params();
  if (!members) return usage_fault(members.error());
  auto connection = connect_to_daemon(common);
  RETURN_IF_FAILED(connection);
  const auto answer = connection->call(method(), *members);
  RETURN_IF_FAILED(answer);
  const JsonValue result(*answer);
  if (!json_ && !result["ok"].is_true()) return std::unexpected(refusal_in(result));
  RETURN_IF_FAILED(json_ ? print_json(*answer) : print_text(render(result)));
  if (!json_) print_warnings_in(result);
  return is_bad_news(result) ? ExitStatus::SystemError : exit_status_of(result);
}

Option json_option(bool& target) {
  return {"--json", &target, "", "Print JSON, for programs"};
}

void print_warnings_in(const JsonValue& result) {
  for (const std::string& warning : result["warnings"].strings()) print_warning(warning);
}

void print_need_restart(const JsonValue& reloaded) {
  for (const std::string& key : reloaded["needRestart"].strings())
    print_warning(
        text("{} keeps its old value until sandboxd starts again (systemctl restart sandboxd)", key));
}

std::string show_user(const JsonValue& job) {
  const auto number = job["uid"].number();
  if (!number) return job.has("caller") ? job["caller"].string() : "@http";
  // A look-up may go over the network, and a table has many rows.
  static std::map<uid_t, std::string> names;
  const auto [known, is_new] = names.try_emplace(static_cast<uid_t>(*number));
  if (is_new) {
    const passwd* user = ::getpwuid(known->first);
    known->second = user != nullptr ? user->pw_name : std::to_string(known->first);
  }
  return known->second;
}

}  // namespace sandboxd::cli
