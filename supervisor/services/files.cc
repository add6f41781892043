#include "supervisor/services/files.h"

#include <cstring>

#include "ipc/file_frames.h"
#include "supervisor/workspace/disk/arranging.h"
#include "supervisor/workspace/disk/attributes.h"
#include "supervisor/workspace/disk/reading.h"
#include "supervisor/workspace/disk/writing.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {
namespace {

struct FileRequest {
  FileOperation operation;
  std::int64_t argument;
  std::string path;
  // The content, or the second path.
  SharedText rest;
};

template <typename T>
FileResult<std::string> without_text(const FileResult<T>& result) {
  RETURN_IF_FAILED(result);
  return "";
}

template <typename T>
T value_in(std::string_view bytes) {
  T value{};
  if (bytes.size() == sizeof value) std::memcpy(&value, bytes.begin(), sizeof value);
  return value;
}

FileResult<std::string> perform(Folder& folder, const FileRequest& request) {
  const auto& [operation, argument, path, rest] = request;
  const auto write = [&](IfPresent how) {
    return without_text(write_content(folder, path, rest.view(), how));
  };
  const auto other_path = [&] { return std::string(rest.view().substr(0, kLongestFilePath + 1)); };
  const auto copy = [&](IfPresent how) {
    return without_text(copy_content(folder, path, other_path(), how));
  };
  const auto remove = [&](Removal what) { return without_text(remove_entry(folder, path, what)); };
  switch (operation) {
    case FileOperation::Read: return read_content(folder, path, argument, kLargestFileTransfer);
    case FileOperation::Stat: return describe_entry(folder, path, LastLink::Follow);
    case FileOperation::StatLink: return describe_entry(folder, path, LastLink::Keep);
    case FileOperation::List: return list_names(folder, path);
    case FileOperation::Access:
      return without_text(check_access(folder, path, static_cast<int>(argument & (R_OK | W_OK | X_OK))));
    case FileOperation::Write: return write(IfPresent::Replace);
    case FileOperation::WriteNew: return write(IfPresent::Fail);
    case FileOperation::Append: return write(IfPresent::Append);
    case FileOperation::Copy: return copy(IfPresent::Replace);
    case FileOperation::CopyNew: return copy(IfPresent::Fail);
    case FileOperation::MakeFolder: return without_text(make_folder(folder, path));
    case FileOperation::MakeFolders: return make_missing_folders(folder, path);
    case FileOperation::Move: return without_text(move_entry(folder, path, other_path()));
    case FileOperation::RemoveFile: return remove(Removal::File);
    case FileOperation::RemoveFolder: return remove(Removal::EmptyFolder);
    case FileOperation::RemoveTree: return remove(Removal::Tree);
    case FileOperation::ReadPart:
      return read_content(folder, path, argument, value_in<std::uint32_t>(rest.view()));
    case FileOperation::WritePart: return without_text(write_part(folder, path, rest.view(), argument));
    case FileOperation::Truncate: return without_text(resize_file(folder, path, argument));
    case FileOperation::SetMode:
      return without_text(change_mode(folder, path, static_cast<mode_t>(argument)));
    case FileOperation::SetTimes:
      return without_text(change_times(folder, path, value_in<FileTimes>(rest.view())));
    case FileOperation::Resolve: return resolve_path(folder, path);
  }
  return file_failure(EINVAL);
}

std::string to_json(const FileError& error) {
  const char* name = ::strerrorname_np(error.number);
  return JsonObject()
      .add("errno", error.number)
      .add("code", name != nullptr ? name : "UNKNOWN")
      .add("meaning", std::strerror(error.number))
      .add("detail", error.detail)
      .str();
}

}  // namespace

FileService::FileService(std::shared_ptr<Workspace> workspace, const Limits& limits)
    : workspace_(std::move(workspace)), budget_(std::make_shared<WriteBudget>(limits.max_write_bytes)) {}

Service::Rules FileService::rules() const {
  return {
      .blocks = true, .max_calls = INT64_MAX, .max_call_bytes = kLongestFilePath + 1 + kLargestFileTransfer};
}

Result<Service::Started> FileService::start(ServiceCall call, Responder respond) {
  const auto operation = static_cast<FileOperation>(call.operation);
  if (operation > kLastFileOperation || call.argument < 0 || call.head.size() > kLongestFilePath + 1)
    return failure("a malformed file call");
  FileRequest request{operation, call.argument, std::string(call.head), std::move(call.rest)};
  workspace_->run(
      [respond, budget = budget_, request = std::move(request)](Folder& folder) {
        folder.charge_writes_to(*budget);
        return respond.is_cancelled() ? std::string() : perform(folder, request);
      },
      [respond](FileResult<std::string> result, const DiskCost& cost) {
        respond(ServiceReply{.status = result ? CallStatus::Done : CallStatus::Failed,
                             .text = SharedText(result ? std::move(*result) : to_json(result.error())),
                             .work = cost.work,
                             .cpu = cost.cpu});
      });
  // Outside a session the files go with the job, and a session's job is never retryable.
  return Started{};
}

}  // namespace sandboxd
