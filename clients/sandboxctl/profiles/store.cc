#include "clients/sandboxctl/profiles/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"
#include "clients/sandboxctl/config/toml_values.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

using FileContents = std::map<std::string, std::string>;

// For root, the effective ids are those of the state folder's owner while this exists.
class AsOwner {
 public:
  explicit AsOwner(const std::string& store) {
    struct stat facts{};
    if (::geteuid() != 0 || ::stat(parent_folder(store).c_str(), &facts) != 0 || facts.st_uid == 0) return;
    if (::setegid(facts.st_gid) != 0 || ::seteuid(facts.st_uid) != 0) std::abort();
    is_changed_ = true;
  }
  AsOwner(const AsOwner&) = delete;
  ~AsOwner() {
    if (is_changed_ && (::seteuid(0) != 0 || ::setegid(::getgid()) != 0)) std::abort();
  }

 private:
  bool is_changed_ = false;
};

Result<FileContents> read_files_in(const std::string& folder) {
  const auto names = list_folder(folder);
  RETURN_IF_FAILED(names);
  FileContents files;
  for (const std::string& name : *names) {
    const std::string path = text("{}/{}", folder, name);
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
    auto content = read_file(path, kGiB);
    RETURN_IF_FAILED(content);
    files[name] = std::move(*content);
  }
  return files;
}

Result<> write_durably(const std::string& path, std::string_view content) {
  const auto file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  RETURN_IF_FAILED(file);
  if (const Result<> written = write_all(file->get(), content); !written)
    return failure("{}: {}", path, written.error());
  if (::fsync(file->get()) != 0) return system_failure("cannot write", path);
  return {};
}

Result<> write_files_in(const std::string& folder, const FileContents& files) {
  RETURN_IF_FAILED(make_folders(folder, 0755));
  for (const auto& [name, content] : files)
    RETURN_IF_FAILED(write_durably(text("{}/{}", folder, name), content));
  if (const auto opened = open_file(folder, O_RDONLY | O_DIRECTORY)) ::fsync(opened->get());
  return {};
}

std::string to_toml(const AddedProfile& profile) {
  const auto list = [](const auto& items) { return toml_value(join(items, "\n"), ValueType::List); };
  return text(
      "# Written by sandboxctl profile add.\nfolder = {}\npackages = {}\nextends = {}\nlibraries = "
      "{}\nwarmup = {}\n",
      toml_value(profile.folder, ValueType::String), list(profile.packages), list(profile.extends),
      list(profile.libraries | std::views::transform(&Library::format)),
      toml_value(profile.warmup, ValueType::String));
}

}  // namespace

Result<ProfileStore> ProfileStore::open(const std::string& path) {
  const AsOwner owner(path);
  auto folder = make_folders(path, 0700).and_then([&] { return open_file(path, O_RDONLY | O_DIRECTORY); });
  if (!folder) return failure("{}{}", folder.error(), errno == EACCES ? "; try sudo" : "");
  if (::flock(folder->get(), LOCK_EX | LOCK_NB) != 0) {
    print_note("waiting for another sandboxctl profile command");
    if (::flock(folder->get(), LOCK_EX) != 0) return system_failure("cannot lock", path);
  }
  ProfileStore store;
  store.path_ = path;
  store.lock_ = std::move(*folder);
  return store;
}

Result<std::optional<AddedProfile>> ProfileStore::read(const std::string& name) const {
  const AsOwner owner(path_);
  const std::string file = text("{}/{}.toml", path_, name);
  if (struct stat facts{}; ::stat(file.c_str(), &facts) != 0 && errno == ENOENT) return std::nullopt;
  return AddedProfile::read(file);
}

Result<> ProfileStore::write(const std::string& name, const std::optional<AddedProfile>& profile) const {
  const AsOwner owner(path_);
  const std::string file = text("{}/{}.toml", path_, name);
  const std::string draft = file + ".new";
  if (profile) RETURN_IF_FAILED(write_durably(draft, to_toml(*profile)));
  if ((profile ? std::rename(draft.c_str(), file.c_str()) : ::unlink(file.c_str())) != 0)
    return system_failure("cannot change", file);
  ::fsync(lock_.get());
  return {};
}

Result<> ProfileStore::copy_out(const std::string& folder, const std::string& to) const {
  const auto files = [&] {
    const AsOwner owner(path_);
    return read_files_in(text("{}/{}", path_, folder));
  }();
  return files.and_then(std::bind_front(write_files_in, to));
}

Result<std::string> ProfileStore::copy_in(const std::string& name, const std::string& from) const {
  const auto files = read_files_in(from);
  RETURN_IF_FAILED(files);
  const AsOwner owner(path_);
  std::string folder = text("{}.{}", name, random_hex(4));
  RETURN_IF_FAILED(write_files_in(text("{}/{}", path_, folder), *files));
  return folder;
}

void ProfileStore::sweep(const std::string& name) const {
  const auto current = read(name);
  if (!current) return;
  const AsOwner owner(path_);
  for (const std::string& entry : list_folder(path_).value_or(std::vector<std::string>())) {
    if (!entry.starts_with(name + '.') || entry == name + ".toml" ||
        (*current && entry == (*current)->folder))
      continue;
    std::error_code left_for_next_time;
    std::filesystem::remove_all(text("{}/{}", path_, entry), left_for_next_time);
  }
}

}  // namespace sandboxd::cli
