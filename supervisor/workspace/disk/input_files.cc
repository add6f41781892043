#include "supervisor/workspace/disk/input_files.h"

#include <fcntl.h>

#include <algorithm>
#include <climits>
#include <set>

#include "base/strings.h"
#include "ipc/json/bytes_tag.h"
#include "ipc/json/text.h"
#include "supervisor/workspace/disk/writing.h"

namespace sandboxd {
namespace {

struct InputFile {
  std::string path;
  std::string content;
  Tally growth;
};

std::unexpected<FileError> malformed(std::string detail) {
  return std::unexpected(FileError{EINVAL, ErrorCode::InvalidData, std::move(detail)});
}

FileResult<InputFile> read_input_file(const std::string& given, std::string_view json) {
  if (given.empty()) return file_failure(EINVAL, "The path is empty.");
  RETURN_IF_FAILED(check_path(given));
  std::string path = normalize_path(given);
  if (path.empty() || given.ends_with('/'))
    return file_failure(EISDIR, "The path names a folder, not a file.");
  const std::vector<std::string_view> steps = split(path, "/");
  if (std::ranges::max(steps, {}, &std::string_view::size).size() > NAME_MAX)
    return file_failure(ENAMETOOLONG);
  if (steps.size() > kDeepestEntry) return too_deep_for_workspace();
  auto content = decode_content(json);
  RETURN_IF_FAILED(content);
  return InputFile{std::move(path), std::move(*content)};
}

// Finds what a request's files would add to a workspace, and what is in their way.
class InputPlan {
 public:
  explicit InputPlan(const Folder& folder) : folder_(folder) {}

  // `file` outlives this.
  FileResult<> add(InputFile& file) {
    const std::string_view path = file.path;
    if (!files_.insert(path).second) return malformed("It is named twice.");
    if (folders_.contains(path)) return file_failure(EISDIR, "Another of the files needs it as a folder.");
    for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1))
      RETURN_IF_FAILED(add_folder(path.substr(0, slash)));
    const auto old = find_beneath(folder_.root(), file.path, LastLink::Follow);
    if (!failed_with(old, ENOENT))
      RETURN_IF_FAILED(old.and_then([](const Found& found) { return found.open(O_WRONLY); }));
    file.growth = {std::ssize(file.content), 1};
    if (old) file.growth += -Tally::of(old->status);
    growth_ += file.growth;
    return {};
  }

  const Tally& growth() const { return growth_; }

 private:
  FileResult<> add_folder(std::string_view path) {
    if (!folders_.insert(path).second) return {};
    const auto old = find_beneath(folder_.root(), std::string(path), LastLink::Follow);
    if (files_.contains(path) || (old && !S_ISDIR(old->status.st_mode)))
      return std::unexpected(
          FileError{ENOTDIR, ErrorCode::Forbidden, text("\"{}\" is a file, not a folder.", path)});
    if (!failed_with(old, ENOENT)) return old.transform([](const Found&) {});
    ++growth_.entries;
    return {};
  }

  const Folder& folder_;
  std::set<std::string_view> files_;
  std::set<std::string_view> folders_;
  Tally growth_;
};

FileResult<std::vector<InputFile>> read_input_files(const Folder& folder, std::string_view json) {
  const std::int64_t most = folder.quota().max_files;
  const auto members = json_object_members(json, static_cast<std::size_t>(most) + 1);
  if (!members) return malformed("files must be an object.");
  if (std::ssize(*members) > most)
    return file_failure(
        EDQUOT, text("There are more files than the {} that the workspace may hold (max_files).", most));
  std::vector<InputFile> files;
  for (const auto& [path, content] : *members) {
    folder.checkpoint()(std::ssize(json));
    auto file = read_input_file(path, content);
    if (!file) return std::unexpected(file.error().about("write", path));
    files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace

FileResult<std::string> decode_content(std::string_view json) {
  auto bytes = json.starts_with('"') ? json_string(json) : from_bytes_tag(json);
  if (!bytes) return malformed(R"(content must be a string, or {"$bytes": "<base64>"})");
  return std::move(*bytes);
}

FileResult<> write_input_files(Folder& folder, std::string_view json,
                               const std::function<bool()>& is_cancelled) {
  auto files = read_input_files(folder, json);
  RETURN_IF_FAILED(files);
  if (files->empty()) return {};
  RETURN_IF_FAILED(folder.check_is_writable());
  InputPlan plan(folder);
  for (InputFile& file : *files) {
    folder.checkpoint()(std::ssize(json));
    if (const auto added = plan.add(file); !added)
      return std::unexpected(added.error().about("write", file.path));
  }
  if (const auto room = folder.check_room(plan.growth()); !room) {
    return file_failure(room.error().number, "The files do not fit. " + room.error().reason());
  }
  // Those that shrink go first, to make room for the rest.
  std::ranges::stable_sort(*files, {}, [](const InputFile& file) { return file.growth.bytes; });
  for (const InputFile& file : *files) {
    folder.checkpoint()(std::ssize(json));
    if (is_cancelled()) break;
    const auto written = write_with_folders(folder, file.path, file.content, IfPresent::Replace);
    if (!written) return std::unexpected(written.error().about("write", file.path));
  }
  return {};
}

}  // namespace sandboxd
