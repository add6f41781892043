#include "clients/sandboxctl/daemon/requests.h"

#include <pwd.h>

#include <map>

#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {

Fault refusal_in(const JsonView& result) {
  const JsonView error = result.object("error");
  const std::string hint = error.string("hint");
  return {
      text("{}: {}{}", error.string("code"), error.string("message"), hint.empty() ? "" : " (" + hint + ')'),
      exit_status_of(result)};
}

Attempt<std::string> request(Connection& connection, std::string_view method, std::string_view params) {
  auto answer = connection.call(method, params);
  RETURN_IF_FAILED(answer);
  if (const JsonView result(*answer); !result.is_true("ok")) return std::unexpected(refusal_in(result));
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
  const JsonView result(*answer);
  if (!json_ && !result.is_true("ok")) return std::unexpected(refusal_in(result));
  RETURN_IF_FAILED(json_ ? print_json(*answer) : print_text(render(result)));
  if (!json_) print_warnings_in(result);
  return exit_status_of(result);
}

Option json_option(bool& target) {
  return {"--json", &target, "", "Print JSON, for programs"};
}

std::vector<std::string> strings_in(const JsonView& object, std::string_view key) {
  std::vector<std::string> strings;
  for (const std::string_view element : object.elements(key))
    strings.push_back(json_string(element).value_or(""));
  return strings;
}

void print_warnings_in(const JsonView& result) {
  for (const std::string& warning : strings_in(result, "warnings")) print_warning(warning);
}

void print_need_restart(const JsonView& reloaded) {
  for (const std::string& key : strings_in(reloaded, "needRestart"))
    print_warning(
        text("{} keeps its old value until sandboxd starts again (systemctl restart sandboxd)", key));
}

std::string show_user(const JsonView& job) {
  const auto number = job.number("uid");
  if (!number) return "@http";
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
