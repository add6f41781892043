#include "clients/sandboxctl/mcp/arguments.h"

#include <algorithm>
#include <filesystem>

#include "base/strings.h"
#include "clients/sandboxctl/io/json_members.h"
#include "ipc/json/bytes_tag.h"

namespace sandboxd::cli {
namespace {

Result<JsonMembers> known_members(std::string_view json, const std::vector<std::string_view>& names) {
  JsonMembers members = json_member_map(json);
  for (const auto& [name, value] : members) {
    if (!std::ranges::contains(names, name))
      return failure("the arguments are `{}`, and there is no `{}`.", join(names, "`, `"), name);
  }
  return members;
}

// Models often fill in an argument that they mean to leave out.
bool is_left_out(std::string_view value) {
  return value.empty() || value == "null" || value == R"("")";
}

Result<std::string> optional_string(JsonMembers& members, const char* name) {
  if (is_left_out(members[name])) return "";
  if (auto value = json_string(members[name])) return std::move(*value);
  return failure("`{}` must be a string.", name);
}

// To the code, the workspace is `/`, so that is how a model will often write a path.
std::string workspace_path(std::string_view path) {
  const std::string relative = std::filesystem::path(path).relative_path().lexically_normal();
  return relative.empty() ? "." : relative;
}

// As `execute` takes it.
Result<std::string> file_content(std::string_view given, const Attachments& attachments) {
  if (given.starts_with('"')) return std::string(given);
  JsonMembers members = json_member_map(given);
  if (members.size() == 1) {
    const auto& [kind, value] = *members.begin();
    if (kind == "base64" || kind == "$bytes") return JsonObject().add("$bytes", RawJson{value}).str();
    if (kind == "uri") {
      const Attachment* earlier = attachments.find(json_string(value).value_or(""));
      if (earlier != nullptr) return to_bytes_tag(earlier->bytes);
      return failure("names no file that an earlier call gave, or one that is no longer kept");
    }
  }
  return failure(R"(must be text, {{"base64": "..."}} or {{"uri": "sandbox://..."}})");
}

Result<JsonObject> parse_files(std::string_view json, const Attachments& attachments) {
  const auto members = json_members(json);
  if (!members) return failure("`files` must be an object from path to content.");
  JsonObject files;
  for (const auto& [path, given] : *members) {
    const auto content = file_content(given, attachments);
    if (!content) return failure("`{}` in `files` {}.", path, content.error());
    files.add(workspace_path(path), RawJson{*content});
  }
  return files;
}

Result<std::vector<std::string>> parse_collect(std::string_view json) {
  std::vector<std::string> paths;
  for (const std::string_view element : json_elements(json).value_or(std::vector<std::string_view>{""})) {
    const std::string path = json_string(element).value_or("");
    if (path.empty()) return failure("`collect` must be an array of paths.");
    paths.push_back(workspace_path(path));
  }
  return paths;
}

}  // namespace

Result<RunArguments> parse_run_arguments(const Runner& runner, std::string_view json, bool takes_session,
                                         const Attachments& attachments) {
  std::vector<std::string_view> names{"code", "data", "files", "collect"};
  if (runner.language.empty()) names.emplace_back("profile");
  if (takes_session) names.emplace_back("session");
  auto members = known_members(json, names);
  RETURN_IF_FAILED(members);
  if (!members->contains("code")) return failure("`code` is required: the code to run, as a string.");
  const auto code = json_string((*members)["code"]);
  if (!code) return failure("`code` must be a string.");
  const auto profile = optional_string(*members, "profile");
  RETURN_IF_FAILED(profile);
  const auto session = optional_string(*members, "session");
  RETURN_IF_FAILED(session);

  RunArguments parsed{.code = *code, .profile = *profile, .session = *session};
  if (parsed.profile.empty()) parsed.profile = runner.language.empty() ? "default" : runner.language;
  parsed.params.add("code", parsed.code).add("profile", parsed.profile);
  if (const std::string_view data = (*members)["data"]; !data.empty())
    parsed.params.add("data", RawJson{data});
  if (const std::string_view given = (*members)["files"]; !is_left_out(given)) {
    const auto files = parse_files(given, attachments);
    RETURN_IF_FAILED(files);
    parsed.params.add("files", *files);
  }
  if (const std::string_view given = (*members)["collect"]; !is_left_out(given)) {
    auto paths = parse_collect(given);
    RETURN_IF_FAILED(paths);
    parsed.collect = std::move(*paths);
    if (!parsed.collect.empty()) parsed.params.add("collect", JsonArray::of(parsed.collect));
  }
  return parsed;
}

Result<JsonObject> parse_search_arguments(std::string_view json) {
  auto members = known_members(json, {"query", "language"});
  RETURN_IF_FAILED(members);
  const auto query = optional_string(*members, "query");
  RETURN_IF_FAILED(query);
  if (trim(*query).empty()) return failure("`query` is required: a few words, or a tool's name.");
  const auto language = optional_string(*members, "language");
  RETURN_IF_FAILED(language);
  return JsonObject().add("query", *query).add("language", language->empty() ? "javascript" : *language);
}

}  // namespace sandboxd::cli
