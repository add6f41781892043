#include "worker/template/profile_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/os/files.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kLargestFileMb = 256;

Result<ProfileFile> read_profile_file(const std::string& name, const std::string& path) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const auto opened = open_file(path, O_RDONLY | O_NONBLOCK);
  RETURN_IF_FAILED(opened);
  struct stat facts{};
  if (::fstat(opened->get(), &facts) != 0) return system_failure("cannot read", path);
  if (!S_ISREG(facts.st_mode)) return failure("{}: it is not a regular file", path);
  if (facts.st_size > kLargestFileMb * kMiB) return failure("{}: it is over {} MB", path, kLargestFileMb);

  const auto size = static_cast<std::size_t>(facts.st_size);
  ProfileFile file{name, path, std::make_unique_for_overwrite<char[]>(size)};
  while (file.size < size) {
    const ssize_t count = ::read(opened->get(), file.bytes.get() + file.size, size - file.size);
    if (count < 0) return system_failure("cannot read", path);
    if (count == 0) return failure("{}: it shrank while it was read", path);
    file.size += static_cast<std::size_t>(count);
  }
  return file;
}

}  // namespace

Result<ProfileFiles> ProfileFiles::read(const TemplateArguments& arguments) {
  ProfileFiles files;
  for (const auto& [name, path] : arguments.libraries) {
    auto file = read_profile_file(name, path);
    RETURN_IF_FAILED(file);
    files.libraries.push_back(std::move(*file));
  }
  for (const std::string& path : arguments.warmups) {
    auto file = read_profile_file("", path);
    RETURN_IF_FAILED(file);
    files.warmups.push_back(std::move(*file));
  }
  return files;
}

}  // namespace sandboxd
