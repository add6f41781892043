#include "base/os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <memory>

namespace sandboxd {

Result<Descriptor> open_file(const std::string& path, int flags, mode_t mode) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) return system_failure("cannot open", path);
  return file;
}

Result<std::string> read_all(int descriptor, std::string_view name, std::int64_t limit) {
  const auto too_large = [&] { return failure("{} is larger than {}", name, format_size(limit)); };
  std::string content;
  if (struct stat status{}; ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (status.st_size > limit) return too_large();
    content.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 64 * kKiB> chunk;
  for (;;) {
    const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
    if (count == 0) return content;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure("cannot read", name);
    if (std::ssize(content) + count > limit) return too_large();
    content.append(chunk.data(), static_cast<std::size_t>(count));
  }
}

Result<std::string> read_file(const std::string& path, std::int64_t limit) {
  const auto file = open_file(path, O_RDONLY);
  RETURN_IF_FAILED(file);
  return read_all(file->get(), path, limit);
}

Result<> write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure("cannot write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Result<> write_control_file(const std::string& path, std::string_view content) {
  const auto file = open_file(path, O_WRONLY);
  RETURN_IF_FAILED(file);
  // cgroup v1 gives up on a memory limit when a signal is pending, whatever SA_RESTART says.
  if (TEMP_FAILURE_RETRY(::write(file->get(), content.data(), content.size())) < 0)
    return system_failure("cannot write", path);
  return {};
}

Result<std::vector<std::string>> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  if (!folder) return system_failure("cannot list", path);
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

Result<> make_folders(const std::string& path, mode_t mode) {
  const auto made = [&] { return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST; };
  if (made()) return {};
  if (const std::string parent = parent_folder(path); errno == ENOENT && parent != path) {
    RETURN_IF_FAILED(make_folders(parent, mode));
    if (made()) return {};
  }
  return system_failure("cannot create", path);
}

std::string parent_folder(std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string program_folder() {
  std::array<char, PATH_MAX> path{};
  const ssize_t length = ::readlink("/proc/self/exe", path.data(), path.size());
  return parent_folder({path.data(), length < 0 ? 0 : static_cast<std::size_t>(length)});
}

}  // namespace sandboxd
