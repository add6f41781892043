#include "supervisor/pool/template_source.h"

#include <sys/stat.h>
#include <unistd.h>

#include "ipc/build_id.h"
#include "ipc/template_messages.h"

namespace sandboxd {
namespace {

std::vector<std::string> files_of(const ProfileContents& contents) {
  std::vector<std::string> paths = contents.warmups;
  for (const Library& library : contents.libraries) paths.push_back(library.path);
  return paths;
}

}  // namespace

TemplateSource TemplateSource::of(const Config& config, const Account& account, std::string_view profile) {
  // The configuration was checked when it was read.
  const ProfileContents contents = contents_of(config.profiles, profile).value();
  TemplateSource source{
      TemplateArguments{config.confinement.namespaces, account, contents.warmups, contents.libraries}.format(
          build_id())};
  source.command.insert(source.command.begin(), config.pool.worker_program);
  for (const std::string& path : files_of(contents)) {
    // A missing file leaves zeros. Unlike the modification time, the change time cannot be set back.
    struct stat facts{};
    ::stat(path.c_str(), &facts);
    source.stamps.push_back({static_cast<std::int64_t>(facts.st_ino), facts.st_size, facts.st_ctim.tv_sec,
                             facts.st_ctim.tv_nsec});
  }
  return source;
}

std::optional<std::string> find_unreadable_file(const Config& config, std::string_view profile) {
  for (const std::string& path : files_of(contents_of(config.profiles, profile).value())) {
    if (::access(path.c_str(), R_OK) != 0) return system_failure("cannot read", path).error();
  }
  return std::nullopt;
}

}  // namespace sandboxd
