#include "clients/sandboxctl/commands/file_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/os/files.h"
#include "clients/sandboxctl/input/input_files.h"
#include "clients/sandboxctl/io/output_file.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "ipc/json/text.h"
#include "policy/config/workspaces.h"

namespace sandboxd::cli {
namespace {

// With one slash at its end.
std::string as_prefix(const std::string& path) {
  const std::string plain = std::filesystem::path(path + '/').lexically_normal();
  return plain == "." ? "" : plain;
}

}  // namespace

void FileOptions::add_to(std::vector<Option>& options) {
  const std::string group = "Files";
  options.push_back(
      {"--file", &files_, "[NAME=]FILE", "A file or folder to put in the workspace first", {}, group});
  options.push_back(
      {"--collect", &collect_, "NAME", "A file or folder of the workspace to save afterwards", {}, group});
  options.push_back(
      {"--collect-into", &folder_, "DIR", "The folder to save them in; default the current one", {}, group});
}

// Before the job runs, so that its files are not lost to a mistyped path.
Result<> FileOptions::check_destination() const {
  if (collect_.empty()) return folder_ ? failure("--collect-into needs --collect") : Result<>();
  if (!folder_ && std::ranges::contains(collect_, "", as_prefix))
    return failure(
        "collecting the whole workspace lets the script replace any file here, so it needs --collect-into");
  const std::string folder = folder_.value_or(".");
  if (folder.empty()) return failure("--collect-into needs a folder's name");
  RETURN_IF_FAILED(make_folders(folder, ACCESSPERMS));
  if (::access((folder + '/').c_str(), W_OK | X_OK) != 0) return system_failure("cannot write in", folder);
  return {};
}

Result<JsonObject> FileOptions::read(std::vector<std::string>& settings) const {
  const auto files = read_input_files(files_, print_note);
  if (!files) return failure("--file: {}", files.error());
  RETURN_IF_FAILED(check_destination());
  JsonObject params;
  if (!collect_.empty()) params.add("collect", JsonArray::of(collect_));
  if (files_.empty()) return params;
  settings.push_back(text("workspace.max_size={}B", WorkspaceQuota().max_bytes + files->bytes));
  settings.push_back(text("workspace.max_files={}", WorkspaceQuota().max_files + files->entries));
  params.add("files", files->json);
  return params;
}

Attempt<> FileOptions::save(std::string_view outcome_json) const {
  const auto members = collect_.empty() ? std::nullopt : json_members(outcome_json);
  if (!members) return {};
  const auto files = std::ranges::find(*members, "files", [](const auto& member) { return member.first; });
  if (files == members->end()) return {};
  const auto saved = save_files(folder_.value_or("."), files->second);
  RETURN_IF_FAILED(saved);
  for (const std::string& path : collect_) {
    const auto is_within = [prefix = as_prefix(path)](const std::string& name) {
      return (name + '/').starts_with(prefix);
    };
    if (std::ranges::none_of(*saved, is_within))
      print_warning(text("--collect: the job left no file at {}", path));
  }
  return {};
}

}  // namespace sandboxd::cli
