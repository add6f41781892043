#include "clients/sandboxctl/mcp/wrapping/server_list.h"

#include <algorithm>
#include <cstdlib>

#include "clients/sandboxctl/input/json_file.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {
namespace {

// Set for each wrapped server. An agent's own settings list this server too, which would start itself without
// end.
constexpr const char* kWrappedVariable = "SANDBOXCTL_WRAPPED";

Result<std::vector<std::string>> strings_in(const JsonValue& entry, const char* key) {
  const JsonValue list = entry[key];
  const auto is_string = [](const JsonValue& item) { return item.if_string().has_value(); };
  if (entry.has(key) && !(list.str().starts_with('[') && std::ranges::all_of(list.elements(), is_string)))
    return failure("`{}` must be an array of strings", key);
  return list.strings();
}

Result<ServerEntry> read_entry(const std::string& name, const JsonValue& entry) {
  if (entry.has("url") && !entry.has("command"))
    return failure(
        "it has a `url`, and only servers on stdio can be wrapped: give the `command` of a bridge to it");
  const std::string program = entry["command"].string();
  if (program.empty()) return failure("`command` must be the name of a program");
  auto arguments = strings_in(entry, "args");
  RETURN_IF_FAILED(arguments);
  arguments->insert(arguments->begin(), program);
  ServerEntry server{.name = name,
                     .command = {.arguments = std::move(*arguments), .folder = entry["cwd"].if_string()}};
  if (entry.has("env") && !entry["env"].str().starts_with('{')) return failure("`env` must be an object");
  for (const auto& [variable, value] : entry["env"].members()) {
    if (!value.if_string()) return failure("`env.{}` must be a string", variable);
    server.command.variables.push_back(variable + '=' + value.string());
  }
  const auto tools = strings_in(entry, "tools");
  RETURN_IF_FAILED(tools);
  if (entry.has("tools") && !std::ranges::contains(*tools, "*")) server.tools = *tools;
  return server;
}

Result<std::vector<ServerEntry>> read_server_file(const std::string& path) {
  if (path == "-") return failure("stdin is the agent's, so name a file");
  const auto json = read_json_file(path, print_note);
  RETURN_IF_FAILED(json);
  const JsonValue settings(*json);
  const auto entries = settings[settings.has("mcpServers") ? "mcpServers" : "servers"].members();
  if (entries.empty())
    return failure(R"({} names no server: write {{"mcpServers": {{"NAME": {{"command": ...}}}}}})", path);
  std::vector<ServerEntry> servers;
  for (const auto& [name, entry] : entries) {
    if (entry["disabled"].is_true()) continue;
    auto server = read_entry(name, entry);
    if (!server) return failure("{}: the server \"{}\": {}", path, name, server.error());
    servers.push_back(std::move(*server));
  }
  return servers;
}

}  // namespace

Result<std::vector<ServerEntry>> read_server_list(const std::optional<std::string>& file,
                                                  const std::vector<std::string>& commands) {
  if ((file || !commands.empty()) && std::getenv(kWrappedVariable) != nullptr)
    return failure(
        "this server is itself wrapped, and so wraps no others: take it out of its own --wrap-file");
  auto servers = file ? read_server_file(*file) : std::vector<ServerEntry>();
  if (!servers) return failure("--wrap-file: {}", servers.error());
  for (const std::string& given : commands) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos || equals + 1 == given.size() || given.find(' ') < equals || equals == 0)
      return failure("--wrap: write NAME=COMMAND, not {}", in_quotes(given));
    servers->push_back({given.substr(0, equals), {.arguments = {"/bin/sh", "-c", given.substr(equals + 1)}}});
  }
  for (ServerEntry& server : *servers) {
    if (std::ranges::count(*servers, server.name, &ServerEntry::name) > 1)
      return failure("two servers to wrap are named \"{}\"", server.name);
    server.command.variables.push_back(text("{}=1", kWrappedVariable));
  }
  return servers;
}

}  // namespace sandboxd::cli
