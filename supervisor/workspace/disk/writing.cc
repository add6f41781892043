#include "supervisor/workspace/disk/writing.h"

#include <fcntl.h>
#include <sys/sendfile.h>

#include <algorithm>
#include <cstdio>

#include "base/os/files.h"
#include "base/os/random.h"
#include "supervisor/workspace/disk/arranging.h"
#include "supervisor/workspace/disk/attributes.h"

namespace sandboxd {
namespace {

constexpr mode_t kPermissionBits = 0777;

struct Content {
  std::int64_t size;
  // Writes up to `most` of what follows the first `done` bytes, and returns as write(2) does.
  std::function<ssize_t(int file, std::int64_t done, std::size_t most)> write_some;
  bool is_in_memory = true;
};

// Some file systems report a full disk no sooner than this.
FileResult<> flush(const Folder& folder, int file) {
  return folder.is_persistent() ? checked(::fdatasync(file)) : FileResult<>();
}

FileResult<> fill(const Folder& folder, int file, const Content& content) {
  RETURN_IF_FAILED(folder.charge_write(content.size));
  for (std::int64_t done = 0; done < content.size;) {
    folder.checkpoint()(content.is_in_memory ? content.size : 0);
    const ssize_t count = content.write_some(file, done, std::min(content.size - done, kDiskStepBytes));
    RETURN_IF_FAILED(checked(count));
    if (count == 0) return file_failure(EIO, "The file shrank while it was being copied.");
    done += count;
  }
  return flush(folder, file);
}

FileResult<> inherit(int file, const FileStatus& old) {
  // Only root may give a file away, and others may still keep its group.
  if (::fchown(file, old.st_uid, old.st_gid) != 0)
    std::ignore = ::fchown(file, static_cast<uid_t>(-1), old.st_gid);
  return checked(::fchmod(file, old.st_mode & kPermissionBits));
}

FileResult<> move_into_place(const Place& place, const std::string& draft, IfPresent if_present) {
  const int folder = place.folder.get();
  if (if_present == IfPresent::Fail) {
    auto moved = checked(::renameat2(folder, draft.c_str(), folder, place.name.c_str(), RENAME_NOREPLACE));
    // NFS lacks the flag.
    if (!failed_with(moved, EINVAL)) return moved;
  }
  return checked(::renameat(folder, draft.c_str(), folder, place.name.c_str()));
}

// ext4 answers a rename over a file by writing the new one out at once, which takes milliseconds and which a
// temporary workspace has no use for. An exchange is spared that. Says whether the file system could.
bool swap_into_place(const Place& place, const std::string& draft) {
  const int folder = place.folder.get();
  if (::renameat2(folder, draft.c_str(), folder, place.name.c_str(), RENAME_EXCHANGE) != 0) return false;
  ::unlinkat(folder, draft.c_str(), 0);
  return true;
}

// The content goes to a draft beside the file, which then takes its name. `old` is null for a new file.
FileResult<> replace(const Folder& folder, const Place& place, const FileStatus* old, const Content& content,
                     IfPresent if_present) {
  const std::string draft = text(".sandboxd-{}.tmp", random_hex(8));
  const auto file =
      open_beneath(place.folder.get(), draft, O_WRONLY | O_CREAT | O_EXCL, old ? 0600 : folder.file_mode());
  RETURN_IF_FAILED(file);
  auto done = fill(folder, file->get(), content);
  if (done && old != nullptr) done = inherit(file->get(), *old);
  if (done && old != nullptr && !folder.is_persistent() && swap_into_place(place, draft)) return {};
  if (done) done = move_into_place(place, draft, if_present);
  if (!done) ::unlinkat(place.folder.get(), draft.c_str(), 0);
  return done;
}

// The kernel clears these bits on a write, but not on root's.
FileResult<> clear_set_id_bits(int file, const FileStatus& old) {
  if (::geteuid() != 0 || !(old.st_mode & (S_ISUID | S_ISGID))) return {};
  return checked(::fchmod(file, old.st_mode & kPermissionBits));
}

FileResult<> fill_in_place(const Folder& folder, int file, const FileStatus& old, const Content& content) {
  RETURN_IF_FAILED(clear_set_id_bits(file, old));
  auto done = fill(folder, file, content);
  if (!done) std::ignore = ::ftruncate(file, old.st_size);
  return done;
}

FileResult<std::int64_t> create(Folder& folder, const Place& place, const Content& content,
                                IfPresent if_present) {
  const Tally growth{content.size, 1};
  RETURN_IF_FAILED(folder.check_depth(place.folder.get(), 1));
  RETURN_IF_FAILED(folder.check_room(growth));
  RETURN_IF_FAILED(replace(folder, place, nullptr, content, if_present));
  folder.record(growth);
  return content.size;
}

FileResult<std::int64_t> store(Folder& folder, const std::string& path, const Content& content,
                               IfPresent if_present) {
  RETURN_IF_FAILED(check_path(path));
  RETURN_IF_FAILED(folder.check_is_writable());
  const auto place = (if_present == IfPresent::Fail ? locate : locate_through_links)(folder.root(), path);
  RETURN_IF_FAILED(place);
  if (place->wants_folder) return file_failure(EISDIR);
  const auto old = find_beneath(place->folder.get(), place->name, LastLink::Keep);
  if (failed_with(old, ENOENT)) return create(folder, *place, content, if_present);
  RETURN_IF_FAILED(old);
  if (if_present == IfPresent::Fail) return file_failure(EEXIST);
  const bool appends = if_present == IfPresent::Append;
  const Tally growth{appends ? content.size : content.size - old->status.st_size, 0};
  RETURN_IF_FAILED(old->check_is_file());
  RETURN_IF_FAILED(folder.check_room(growth));
  // A rename would not ask whether the file itself may be written.
  const auto file = old->open(O_WRONLY | O_APPEND);
  RETURN_IF_FAILED(file);
  RETURN_IF_FAILED(appends ? fill_in_place(folder, file->get(), old->status, content)
                           : replace(folder, *place, &old->status, content, if_present));
  folder.record(growth);
  return old->status.st_size + growth.bytes;
}

// `new_size` is given the old one. A hole counts towards the quota like any other part of a file.
FileResult<> change_in_place(Folder& folder, const std::string& path,
                             const std::function<std::int64_t(std::int64_t)>& new_size,
                             const std::function<FileResult<>(int file, const FileStatus& old)>& change) {
  RETURN_IF_FAILED(check_path(path));
  RETURN_IF_FAILED(folder.check_is_writable());
  const auto old = find_beneath(folder.root(), path, LastLink::Follow);
  RETURN_IF_FAILED(old);
  const auto file = old->open(O_WRONLY);
  RETURN_IF_FAILED(file);
  const Tally growth{new_size(old->status.st_size) - old->status.st_size, 0};
  RETURN_IF_FAILED(folder.check_room(growth));
  RETURN_IF_FAILED(change(file->get(), old->status));
  folder.record(growth);
  return {};
}

}  // namespace

FileResult<std::int64_t> write_content(Folder& folder, const std::string& path, std::string_view content,
                                       IfPresent if_present) {
  const auto write_some = [content](int file, std::int64_t done, std::size_t most) {
    return ::write(file, content.begin() + done, most);
  };
  return store(folder, path, {std::ssize(content), write_some}, if_present);
}

FileResult<std::int64_t> write_with_folders(Folder& folder, const std::string& path, std::string_view content,
                                            IfPresent if_present) {
  auto written = write_content(folder, path, content, if_present);
  if (!failed_with(written, ENOENT) || !path.contains('/')) return written;
  if (path.ends_with('/')) return file_failure(EISDIR);
  RETURN_IF_FAILED(make_missing_folders(folder, parent_folder(path), {std::ssize(content), 1}));
  return write_content(folder, path, content, if_present);
}

FileResult<> copy_content(Folder& folder, const std::string& from, const std::string& to,
                          IfPresent if_present) {
  RETURN_IF_FAILED(check_path(from));
  const auto found = find_beneath(folder.root(), from, LastLink::Follow);
  RETURN_IF_FAILED(found);
  const auto source = found->open(O_RDONLY);
  RETURN_IF_FAILED(source);
  const std::int64_t size = found->status.st_size;
  const auto write_some = [&](int file, std::int64_t, std::size_t most) {
    return ::sendfile(file, source->get(), nullptr, most);
  };
  RETURN_IF_FAILED(store(folder, to, {size, write_some, false}, if_present));
  const mode_t mode = found->status.st_mode;
  return folder.is_persistent() && !(mode & S_IXUSR) ? FileResult<>() : change_mode(folder, to, mode);
}

FileResult<> write_part(Folder& folder, const std::string& path, std::string_view content,
                        std::int64_t offset) {
  if (offset > INT64_MAX - std::ssize(content)) return file_failure(EFBIG);
  const std::int64_t end = content.empty() ? 0 : offset + std::ssize(content);
  const auto write_some = [&](int file, std::int64_t done, std::size_t most) {
    return ::pwrite(file, content.begin() + done, most, offset + done);
  };
  return change_in_place(
      folder, path, [end](std::int64_t old_size) { return std::max(old_size, end); },
      [&](int file, const FileStatus& old) {
        return fill_in_place(folder, file, old, {std::ssize(content), write_some});
      });
}

FileResult<> resize_file(Folder& folder, const std::string& path, std::int64_t size) {
  return change_in_place(
      folder, path, [size](std::int64_t) { return size; },
      [&](int file, const FileStatus& old) -> FileResult<> {
        RETURN_IF_FAILED(clear_set_id_bits(file, old));
        RETURN_IF_FAILED(checked(::ftruncate(file, size)));
        return flush(folder, file);
      });
}

}  // namespace sandboxd
