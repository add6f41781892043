#include "supervisor/api/file_methods.h"

#include "ipc/file_frames.h"
#include "ipc/json/bytes_tag.h"
#include "supervisor/api/params.h"
#include "supervisor/workspace/disk/arranging.h"
#include "supervisor/workspace/disk/input_files.h"
#include "supervisor/workspace/disk/reading.h"
#include "supervisor/workspace/disk/writing.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kLargestExactNumber = (std::int64_t{1} << 53) - 1;

// What a method's params ask for. The work gives the JSON of the result's one member.
struct Task {
  std::string path;
  Workspace::Work work;
  std::size_t held_bytes = 0;
};

struct FileMethod {
  std::string_view verb;
  std::string_view member;
  bool has_large_answer;
  Task (*parse)(Params&);
};

Task parse_write(Params& params) {
  const std::string path = params.required_string("path", kLongestFilePath);
  const JsonText* given = params.raw("content");
  const SharedText content = given != nullptr ? given->text.kept() : SharedText();
  if (content.size() == 0) params.reject("content is required");
  const IfPresent how = params.boolean("append").value_or(false) ? IfPresent::Append : IfPresent::Replace;
  const auto work = [=](Folder& folder) -> FileResult<std::string> {
    const auto bytes = decode_content(content.view());
    RETURN_IF_FAILED(bytes);
    return write_with_folders(folder, path, *bytes, how).transform([](auto size) {
      return std::to_string(size);
    });
  };
  return {path, work, content.held_bytes()};
}

Task parse_read(Params& params) {
  const std::string path = params.required_string("path", kLongestFilePath);
  const std::int64_t offset = params.integer("offset", 0, kLargestExactNumber).value_or(0);
  const auto length = params.integer("length", 0, kLargestExactNumber);
  return {path,
          [=](Folder& folder) { return read_content(folder, path, offset, length).transform(to_bytes_tag); }};
}

Task parse_list(Params& params) {
  std::string path = params.string("path", kLongestFilePath).value_or("");
  if (path.empty()) path = ".";
  return {path, [=](Folder& folder) { return list_entries(folder, path); }};
}

Task parse_delete(Params& params) {
  const std::string path = params.required_string("path", kLongestFilePath);
  const bool is_recursive = params.boolean("recursive").value_or(false);
  const auto work = [=](Folder& folder) -> FileResult<std::string> {
    auto removed = remove_entry(folder, path, is_recursive ? Removal::Tree : Removal::File);
    if (failed_with(removed, EISDIR)) removed = remove_entry(folder, path, Removal::EmptyFolder);
    if (failed_with(removed, ENOENT) || failed_with(removed, ENOTDIR)) return "false";
    if (failed_with(removed, ENOTEMPTY) && !is_recursive)
      return file_failure(ENOTEMPTY,
                          "The folder is not empty. Send recursive: true to delete all that it holds.");
    RETURN_IF_FAILED(removed);
    return "true";
  };
  return {path, work};
}

constexpr auto kMethods = std::to_array<FileMethod>({
    {"write", "size", false, parse_write},
    {"read", "content", true, parse_read},
    {"list", "entries", true, parse_list},
    {"delete", "deleted", false, parse_delete},
});

void answer(const FileMethod& method, const Call& call, const std::string& path,
            FileResult<std::string> result) {
  if (result) return call.succeed(method.member, SharedText(std::move(*result)));
  const FileError& error = result.error();
  if (error.code == ErrorCode::InvalidData) return call.reject(error.detail);
  call.fail({error.code, error.about(method.verb, path).reason()});
}

void handle(const FileMethod& method, FileRequests& requests, const Sessions& sessions, const Call& call,
            const Members& members) {
  Params params(members);
  const std::string id = params.required_string("session");
  const auto tenant = params.string("tenant");
  Task task = method.parse(params);
  if (call.rejects(params.finish())) return;
  const auto session = sessions.find(id, call.caller(), tenant);
  if (!session) return call.fail(session.error());
  (*session)->touch();
  requests.submit({.call = call,
                   .workspace = (*session)->terms().workspace,
                   .bytes = static_cast<std::int64_t>(task.held_bytes + 2 * task.path.size()),
                   .has_large_answer = method.has_large_answer,
                   .work = std::move(task.work),
                   .answer = std::bind_front(answer, method, call, task.path)});
}

}  // namespace

void add_file_methods(Methods& methods, FileRequests& requests, const Sessions& sessions) {
  for (const FileMethod& method : kMethods) {
    methods[text("file.{}", method.verb)] = {
        Access::Anyone, std::bind_front(handle, method, std::ref(requests), std::cref(sessions))};
  }
}

}  // namespace sandboxd
