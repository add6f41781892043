#include "clients/sandboxctl/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"
#include "ipc/json/bytes_tag.h"
#include "ipc/json/text.h"

namespace sandboxd::cli {
namespace {

std::string content_of(std::string_view json) {
  if (auto string = json_string(json)) return std::move(*string);
  if (auto bytes = from_bytes_tag(json)) return std::move(*bytes);
  return std::string(json) + '\n';
}

Result<> overwrite(const std::string& path, std::string_view content) {
  const auto file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
  RETURN_IF_FAILED(file);
  return write_all(file->get(), content);
}

Result<> replace_file(const std::string& path, std::string_view content) {
  struct stat old{};
  const bool exists = ::lstat(path.c_str(), &old) == 0;
  const std::string folder = parent_folder(path);
  // Renaming would put a file in the place of a link, a pipe or a device.
  if (exists && (!S_ISREG(old.st_mode) || ::access(folder.c_str(), W_OK) != 0))
    return overwrite(path, content);

  const std::string draft = text("{}/.sandboxctl-{}", folder, random_hex(6));
  const auto file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  RETURN_IF_FAILED(file);
  if (exists) {
    // As far as this user and the file system allow.
    std::ignore = ::fchown(file->get(), old.st_uid, old.st_gid);
    ::fchmod(file->get(), old.st_mode & ACCESSPERMS);
  }
  Result<> saved = write_all(file->get(), content);
  if (saved && std::rename(draft.c_str(), path.c_str()) != 0) saved = system_failure("cannot rename", draft);
  if (!saved) ::unlink(draft.c_str());
  return saved;
}

// A script chose `name`.
Result<> save_beneath(const std::string& folder, const std::string& name, std::string_view tag) {
  const auto content = from_bytes_tag(tag);
  if (!content || name.starts_with('/') || std::ranges::contains(split(name, "/"), ".."))
    return failure("the daemon's answer is malformed");
  const std::string path = folder + '/' + name;
  RETURN_IF_FAILED(make_folders(parent_folder(path), ACCESSPERMS));
  return replace_file(path, *content);
}

}  // namespace

Attempt<> check_output(const std::string& path) {
  if (path == "-") {
    if (::isatty(STDOUT_FILENO) == 1) return usage_fault("--output - writes raw bytes: redirect stdout");
    return {};
  }
  struct stat facts{};
  const bool exists = ::stat(path.c_str(), &facts) == 0;
  if (path.empty() || path.ends_with('/') || (exists && S_ISDIR(facts.st_mode)))
    return usage_fault(text("--output needs a file's name, not \"{}\"", path));
  if (::access(exists ? path.c_str() : (parent_folder(path) + '/').c_str(), W_OK) != 0)
    return usage_fault(system_failure("cannot write", path).error());
  return {};
}

Attempt<> save_value(const std::string& path, std::string_view value_json) {
  if (value_json == "null") {
    return std::unexpected(Fault(text("the job gave no value, so {} was not written: return the bytes", path),
                                 ExitStatus::UserError));
  }
  const std::string content = content_of(value_json);
  const Result<> saved = path == "-" ? write_all(STDOUT_FILENO, content) : replace_file(path, content);
  if (!saved) return failure("{} was not saved: {}", path, saved.error());
  return {};
}

Attempt<std::vector<std::string>> save_files(const std::string& folder, std::string_view files_json) {
  std::vector<std::string> names;
  std::optional<std::string> fault;
  const auto files = json_object_members(files_json, INT32_MAX);
  if (!files) return names;
  for (const auto& [name, tag] : *files) {
    const Result<> saved = save_beneath(folder, name, tag);
    if (!saved && !fault) fault = text("{} was not saved: {}", name, saved.error());
    names.push_back(name);
  }
  if (fault) return failure("{}", *fault);
  return names;
}

}  // namespace sandboxd::cli
