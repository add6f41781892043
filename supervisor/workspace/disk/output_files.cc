#include "supervisor/workspace/disk/output_files.h"

#include <set>

#include "ipc/json/bytes_tag.h"
#include "ipc/json/writer.h"
#include "supervisor/workspace/disk/reading.h"

namespace sandboxd {
namespace {

// Visits paths in their order, and a folder's entries by name.
class Collector {
 public:
  Collector(const Folder& folder, std::int64_t room, const std::function<bool()>& is_cancelled)
      : folder_(folder), room_(room), is_cancelled_(is_cancelled) {}

  FileResult<> add(const std::string& path) {
    RETURN_IF_FAILED(check_path(path));
    std::set<std::string> pending;
    const std::string top = normalize_path(path);
    RETURN_IF_FAILED(named(top, visit(top, false, pending)));
    while (!pending.empty() && !is_cancelled_()) {
      const std::string next = std::move(pending.extract(pending.begin()).value());
      RETURN_IF_FAILED(named(next, visit(next, true, pending)));
    }
    return {};
  }

  std::string take_json() {
    // Alone, such a name would make the whole pass for a tag.
    if (count_ == 1 && is_tag_name(last_path_)) return JsonObject().add("$literal", files_).str();
    return std::move(files_).str();
  }

 private:
  static FileResult<> named(const std::string& path, const FileResult<>& result) {
    if (result || failed_with(result, ENOENT) || failed_with(result, ENOTDIR)) return {};
    return std::unexpected(result.error().about("collect", path));
  }

  FileResult<> visit(const std::string& path, bool is_in_folder, std::set<std::string>& pending) {
    folder_.checkpoint()(used_);
    if (seen_.contains(path)) return {};
    const auto find = [&](LastLink last_link) {
      return find_beneath(folder_.root(), path.empty() ? "." : path, last_link);
    };
    auto found = find(is_in_folder ? LastLink::Keep : LastLink::Follow);
    RETURN_IF_FAILED(found);
    if (S_ISDIR(found->status.st_mode)) {
      seen_.insert(path);
      return for_each_name(found->handle.get(), ".", [&](int, const std::string& name, unsigned char) {
        folder_.checkpoint()(used_);
        pending.insert(path.empty() ? name : path + '/' + name);
        return FileResult<>();
      });
    }
    if (S_ISLNK(found->status.st_mode)) found = find(LastLink::Follow);
    if (is_in_folder && !found.and_then(&Found::check_is_file)) return {};
    RETURN_IF_FAILED(found);
    return add_file(path, found->status.st_size);
  }

  FileResult<> add_file(const std::string& path, std::int64_t size) {
    // With its colon and comma. A sparse file's size may be too large to multiply.
    const std::int64_t needed = std::ssize(quote_json(path)) + std::ssize(to_bytes_tag("")) + 2 +
                                (std::min(size, INT64_MAX / 2) + 2) / 3 * 4;
    if (needed > room_ - used_) {
      return std::unexpected(FileError{EFBIG, ErrorCode::OutputTooLarge,
                                       text("Its {} bytes take {} as JSON, and the value and the files "
                                            "before it leave {} of maxResultBytes.",
                                            size, needed, room_ - used_)});
    }
    const auto content = read_content(folder_, path, 0, size);
    RETURN_IF_FAILED(content);
    files_.add(path, RawJson{to_bytes_tag(*content)});
    used_ += needed;
    ++count_;
    last_path_ = *seen_.insert(path).first;
    return {};
  }

  const Folder& folder_;
  std::int64_t room_;
  const std::function<bool()>& is_cancelled_;
  JsonObject files_;
  std::set<std::string> seen_;
  std::int64_t used_ = 0;
  std::int64_t count_ = 0;
  std::string_view last_path_;
};

}  // namespace

FileResult<std::string> collect_output_files(const Folder& folder, const std::vector<std::string>& paths,
                                             std::int64_t room, const std::function<bool()>& is_cancelled) {
  Collector collector(folder, room, is_cancelled);
  for (const std::string& path : paths) {
    if (!is_cancelled()) RETURN_IF_FAILED(collector.add(path));
  }
  return collector.take_json();
}

}  // namespace sandboxd
