#include "supervisor/workspace/disk/reading.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "ipc/file_frames.h"
#include "ipc/json/writer.h"

namespace sandboxd {
namespace {

FileResult<Found> find(const Folder& folder, const std::string& path, LastLink last_link = LastLink::Follow) {
  RETURN_IF_FAILED(check_path(path));
  return find_beneath(folder.root(), path, last_link);
}

std::string_view type_of(const FileStatus& status) {
  switch (status.st_mode & S_IFMT) {
    case S_IFREG: return "file";
    case S_IFDIR: return "directory";
    case S_IFLNK: return "symlink";
    default: return "other";
  }
}

template <typename Time>
double milliseconds_of(const Time& time) {
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

std::unexpected<FileError> too_large(std::string detail) {
  return std::unexpected(FileError{EFBIG, ErrorCode::OutputTooLarge, std::move(detail)});
}

std::unexpected<FileError> list_too_large() {
  return too_large(text("The list of its entries is larger than {}.", format_size(kLargestFileTransfer)));
}

FileResult<std::string> path_on_host(const Found& found) {
  std::error_code error;
  std::string path = std::filesystem::read_symlink(found.proc_path(), error);
  if (error) return file_failure(error.value());
  return path.ends_with('/') ? path : path + '/';
}

}  // namespace

FileResult<std::string> read_content(const Folder& folder, const std::string& path, std::int64_t offset,
                                     std::optional<std::int64_t> length) {
  const auto found = find(folder, path);
  RETURN_IF_FAILED(found);
  const auto file = found->open(O_RDONLY);
  RETURN_IF_FAILED(file);
  const std::int64_t size =
      std::clamp<std::int64_t>(found->status.st_size - offset, 0, length.value_or(INT64_MAX));
  if (size > kLargestFileTransfer) {
    return too_large(
        text("It has {} bytes, and one read gives at most {}. Read it in parts, with offset and length.",
             found->status.st_size, format_size(kLargestFileTransfer)));
  }
  std::string content;
  content.reserve(static_cast<std::size_t>(size));
  for (std::int64_t have = 0; have < size; have = std::ssize(content)) {
    folder.checkpoint()(size);
    content.resize(std::min(size, have + kDiskStepBytes));
    const ssize_t count = ::pread(file->get(), content.data() + have, content.size() - have, offset + have);
    RETURN_IF_FAILED(checked(count));
    content.resize(have + count);
    if (count == 0) break;
  }
  return content;
}

FileResult<std::string> describe_entry(const Folder& folder, const std::string& path, LastLink last_link) {
  const auto found = find(folder, path, last_link);
  RETURN_IF_FAILED(found);
  const FileStatus& status = found->status;
  struct statx more{};
  const bool knows_birth = ::statx(found->handle.get(), "", AT_EMPTY_PATH, STATX_BTIME, &more) == 0 &&
                           (more.stx_mask & STATX_BTIME);
  return JsonObject()
      .add("type", type_of(status))
      .add("size", status.st_size)
      .add("mode", status.st_mode)
      .add("ino", status.st_ino)
      .add("nlink", status.st_nlink)
      .add("atimeMs", milliseconds_of(status.st_atim))
      .add("mtimeMs", milliseconds_of(status.st_mtim))
      .add("ctimeMs", milliseconds_of(status.st_ctim))
      .add("birthtimeMs", knows_birth ? milliseconds_of(more.stx_btime) : milliseconds_of(status.st_ctim))
      .str();
}

FileResult<std::string> list_entries(const Folder& folder, const std::string& path) {
  const auto found = find(folder, path);
  RETURN_IF_FAILED(found);
  std::map<std::string, std::string> rows;
  std::int64_t bytes = 0;
  const auto add_row = [&](int, const std::string& name, const FileStatus& status) -> FileResult<> {
    folder.checkpoint()(bytes);
    JsonObject row;
    row.add("name", name).add("type", type_of(status)).add("size", Tally::of(status).bytes);
    bytes += std::ssize(rows[name] = row.add("modifiedMs", milliseconds_of(status.st_mtim)).str()) + 1;
    if (bytes < kLargestFileTransfer) return {};
    return list_too_large();
  };
  RETURN_IF_FAILED(for_each_entry(found->handle.get(), ".", add_row));
  JsonArray list;
  for (const auto& [name, row] : rows) list.add(RawJson{row});
  return std::move(list).str();
}

FileResult<std::string> list_names(const Folder& folder, const std::string& path) {
  const auto found = find(folder, path);
  RETURN_IF_FAILED(found);
  std::map<std::string, char> letters;
  std::int64_t bytes = 0;
  const auto add_name = [&](int parent, const std::string& name, unsigned char type) -> FileResult<> {
    folder.checkpoint()(bytes);
    FileStatus status{.st_mode = static_cast<mode_t>(DTTOIF(type))};
    if (type == DT_UNKNOWN) ::fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
    letters[name] = type_of(status).front();
    bytes += std::ssize(name) + 2;
    return bytes < kLargestFileTransfer ? FileResult<>() : list_too_large();
  };
  RETURN_IF_FAILED(for_each_name(found->handle.get(), ".", add_name));
  std::string list;
  for (const auto& [name, letter] : letters) ((list += letter) += name) += '/';
  return list;
}

FileResult<std::string> resolve_path(const Folder& folder, const std::string& path) {
  const auto top = find(folder, ".").and_then(path_on_host);
  RETURN_IF_FAILED(top);
  const auto whole = find(folder, path).and_then(path_on_host);
  RETURN_IF_FAILED(whole);
  // Another program has moved it, and the host's paths are not for a script.
  if (!whole->starts_with(*top)) return file_failure(ENOENT);
  return '/' + normalize_path(std::string_view(*whole).substr(top->size()));
}

FileResult<> check_access(const Folder& folder, const std::string& path, int wanted) {
  const auto found = find(folder, path);
  RETURN_IF_FAILED(found);
  if (wanted & W_OK) RETURN_IF_FAILED(folder.check_is_writable());
  return checked(::access(found->proc_path().c_str(), wanted));
}

}  // namespace sandboxd
