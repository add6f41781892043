#include "clients/sandboxctl/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "ipc/json/text.h"
#include "policy/os/files.h"

namespace sandboxd::cli {
namespace {

Result<std::string> decode_base64(std::string_view encoded) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char digit : encoded.substr(0, encoded.find_last_not_of('=') + 1)) {
    const std::size_t value = kDigits.find(digit);
    if (value == std::string_view::npos) return failure("the value's $bytes is not base64");
    bits = bits << 6U | static_cast<std::uint32_t>(value);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes.push_back(static_cast<char>(bits >> count));
  }
  return bytes;
}

Result<std::string> content_of(std::string_view json) {
  if (auto string = json_string(json)) return std::move(*string);
  if (const auto members = json_members(json); members && members->size() == 1) {
    const auto& [key, value] = members->front();
    if (key == "$bytes") return decode_base64(json_string(value).value_or("?"));
  }
  return std::string(json) + '\n';
}

Result<> write_to(const std::string& path, int flags, mode_t mode, std::string_view content) {
  const auto file = open_file(path, O_WRONLY | O_CREAT | flags, mode);
  RETURN_IF_FAILED(file);
  return write_all(file->get(), content);
}

Result<> replace_file(const std::string& path, std::string_view content) {
  struct stat old{};
  const bool exists = ::lstat(path.c_str(), &old) == 0;
  const std::string folder = parent_folder(path);
  // Renaming would put a file in the place of a link, a pipe or a device.
  if (exists && (!S_ISREG(old.st_mode) || ::access(folder.c_str(), W_OK) != 0))
    return write_to(path, O_TRUNC, DEFFILEMODE, content);

  const std::string draft = text("{}/.sandboxctl-{}", folder, ::getpid());
  Result<> saved = write_to(draft, O_EXCL, exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE, content);
  if (saved && std::rename(draft.c_str(), path.c_str()) != 0) saved = system_failure("cannot rename", draft);
  if (!saved) ::unlink(draft.c_str());
  return saved;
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
  const auto content = content_of(value_json);
  RETURN_IF_FAILED(content);
  const Result<> saved = path == "-" ? write_all(STDOUT_FILENO, *content) : replace_file(path, *content);
  if (!saved) return failure("{} was not saved: {}", path, saved.error());
  return {};
}

}  // namespace sandboxd::cli
