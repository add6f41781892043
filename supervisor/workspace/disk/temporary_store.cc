#include "supervisor/workspace/disk/temporary_store.h"

#include <fcntl.h>
#include <sys/file.h>

#include <utility>

#include "base/os/files.h"
#include "base/os/random.h"
#include "supervisor/workspace/disk/tree.h"

namespace sandboxd {
namespace {

constexpr mode_t kPrivate = 0700;
constexpr std::string_view kDaemonPrefix = "daemon-";
constexpr std::size_t kNameBytes = 16;

bool is_ours(const std::string& name, const FileStatus& status) {
  return S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() && name.starts_with(kDaemonPrefix) &&
         name.size() == kDaemonPrefix.size() + 2 * kNameBytes &&
         name.find_first_not_of("0123456789abcdef", kDaemonPrefix.size()) == std::string::npos;
}

FileResult<Descriptor> try_to_lock(int parent, const std::string& name) {
  auto folder = open_beneath(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  RETURN_IF_FAILED(folder);
  RETURN_IF_FAILED(checked(::flock(folder->get(), LOCK_EX | LOCK_NB)));
  return folder;
}

FileResult<> remove_if_present(int parent, const std::string& name, const Checkpoint& checkpoint) {
  Tally removed;
  auto done = remove_tree(parent, name, removed, checkpoint);
  return failed_with(done, ENOENT) ? FileResult<>() : done;
}

}  // namespace

FileResult<Descriptor> TemporaryStore::lock_shared_folder() const {
  Descriptor folder(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder) return file_failure();
  FileStatus status{};
  RETURN_IF_FAILED(checked(::fstat(folder.get(), &status)));
  if (status.st_uid != ::geteuid()) return file_failure(EPERM, "It belongs to another user.");
  RETURN_IF_FAILED(checked(::flock(folder.get(), LOCK_EX)));
  return folder;
}

FileResult<> TemporaryStore::claim_own_folder() {
  if (const Result<> made = make_folders(path_, kPrivate); !made)
    return file_failure(EIO, made.error() + '.');
  const auto shared = lock_shared_folder();
  RETURN_IF_FAILED(shared);
  const std::string name = std::string(kDaemonPrefix) + random_hex(kNameBytes);
  RETURN_IF_FAILED(checked(::mkdirat(shared->get(), name.c_str(), kPrivate)));
  auto locked = try_to_lock(shared->get(), name);
  if (!locked) ::unlinkat(shared->get(), name.c_str(), AT_REMOVEDIR);
  RETURN_IF_FAILED(locked);
  own_ = std::move(*locked);
  own_name_ = name;
  return {};
}

FileResult<int> TemporaryStore::own_folder() {
  const std::scoped_lock lock(mutex_);
  if (own_) return own_.get();
  auto claimed = claim_own_folder();
  // Another daemon removed the shared folder as it stopped.
  if (failed_with(claimed, ENOENT)) claimed = claim_own_folder();
  return claimed.transform([this] { return own_.get(); });
}

FileResult<Descriptor> TemporaryStore::open(const std::string& workspace) {
  const auto open_or_make = [&](int own) -> FileResult<Descriptor> {
    auto folder = open_beneath(own, workspace, O_PATH | O_DIRECTORY);
    if (!failed_with(folder, ENOENT)) return folder;
    RETURN_IF_FAILED(checked(::mkdirat(own, workspace.c_str(), kPrivate)));
    return open_beneath(own, workspace, O_PATH | O_DIRECTORY);
  };
  return own_folder().and_then(open_or_make).transform_error([this](const FileError& error) {
    return FileError{EIO, ErrorCode::Internal,
                     text("No workspace can be made in {} (state_dir): {}", path_, error.reason())};
  });
}

FileResult<> TemporaryStore::remove(const std::string& workspace, const Checkpoint& checkpoint) {
  std::unique_lock lock(mutex_);
  const int own = own_.get();
  if (own < 0) return {};
  std::vector<std::string> names = std::exchange(unremoved_, {});
  lock.unlock();
  names.push_back(workspace);
  FileResult<> result;
  for (const std::string& name : names) {
    const auto removed = remove_if_present(own, name, checkpoint);
    if (!removed) result = removed;
    if (!failed_with(removed, EMFILE) && !failed_with(removed, ENFILE)) continue;
    const std::scoped_lock adding(mutex_);
    unremoved_.push_back(name);
  }
  return result;
}

bool TemporaryStore::may_hold_orphans() const {
  return ::access(path_.c_str(), F_OK) == 0;
}

FileResult<int> TemporaryStore::remove_orphans(const Checkpoint& checkpoint) const {
  const auto shared = lock_shared_folder();
  if (failed_with(shared, ENOENT)) return 0;
  RETURN_IF_FAILED(shared);
  std::vector<std::pair<std::string, Descriptor>> orphans;
  RETURN_IF_FAILED(for_each_entry(shared->get(), ".", [&](int parent, const auto& name, const auto& status) {
    if (!is_ours(name, status)) return FileResult<>();
    if (auto locked = try_to_lock(parent, name)) orphans.emplace_back(name, std::move(*locked));
    return FileResult<>();
  }));
  ::flock(shared->get(), LOCK_UN);
  FileResult<int> result = static_cast<int>(orphans.size());
  for (const auto& [name, lock] : orphans) {
    if (const auto removed = remove_if_present(shared->get(), name, checkpoint); !removed)
      result = std::unexpected(removed.error());
  }
  return result;
}

FileResult<> TemporaryStore::close() {
  if (!own_) return {};
  const auto shared = lock_shared_folder();
  if (failed_with(shared, ENOENT)) return {};
  RETURN_IF_FAILED(shared);
  RETURN_IF_FAILED(remove_if_present(shared->get(), own_name_, never_pause));
  // It stays while another daemon has a folder in it.
  ::rmdir(path_.c_str());
  return {};
}

}  // namespace sandboxd
