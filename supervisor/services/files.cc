#include "supervisor/services/files.h"

#include <cstring>

#include "ipc/file_frames.h"
#include "supervisor/workspace/disk/arranging.h"
#include "supervisor/workspace/disk/reading.h"
#include "supervisor/workspace/disk/writing.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {
namespace {

struct FileRequest {
  FileCallPart part;
  std::string path;
  // The content, or the second path.
  SharedText rest;
};

template <typename T>
FileResult<std::string> without_text(const FileResult<T>& result) {
  RETURN_IF_FAILED(result);
  return "";
}

FileResult<std::string> perform(Folder& folder, const FileRequest& request) {
  const auto& [part, path, rest] = request;
  const auto write = [&](IfPresent how) {
    return without_text(write_content(folder, path, rest.view(), how));
  };
  const auto other_path = [&] { return std::string(rest.view().substr(0, kLongestFilePath + 1)); };
  const auto copy = [&](IfPresent how) {
    return without_text(copy_content(folder, path, other_path(), how));
  };
  const auto remove = [&](Removal what) { return without_text(remove_entry(folder, path, what)); };
  switch (part.operation) {
    case FileOperation::Read: return read_content(folder, path, part.number, kLargestFileTransfer);
    case FileOperation::Stat: return describe_entry(folder, path, LastLink::Follow);
    case FileOperation::StatLink: return describe_entry(folder, path, LastLink::Keep);
    case FileOperation::List: return list_entries(folder, path);
    case FileOperation::Access:
      return without_text(check_access(folder, path, static_cast<int>(part.number & (R_OK | W_OK | X_OK))));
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

void reply(Worker& worker, FileAnswer answer, std::string content) {
  const std::string head = frame_head(FrameKind::FileReply, FileReplyPart{answer}, content.size());
  worker.send({SharedText::borrow(head), SharedText(std::move(content))});
}

}  // namespace

std::optional<std::int64_t> FileCalls::permit() const {
  if (open_call_) return std::nullopt;
  return kLongestFilePath + 1 + kLargestFileTransfer;
}

bool FileCalls::start(Frame frame) {
  const auto part = from_bytes<FileCallPart>(frame.part);
  if (part.operation > kLastFileOperation || part.number < 0 || part.path_bytes > frame.text.size() ||
      part.path_bytes > kLongestFilePath + 1) {
    return false;
  }
  if (!workspace_) {
    reply(worker_, FileAnswer::NoWorkspace, "");
    return true;
  }
  const SharedText whole(std::move(frame.text));
  FileRequest request{part, std::string(whole.view().substr(0, part.path_bytes)),
                      whole.slice(whole.view().substr(part.path_bytes))};
  open_call_ = std::make_shared<bool>();
  const std::weak_ptr<void> call = open_call_;
  workspace_->run([call, request = std::move(request)](
                      Folder& folder) { return call.expired() ? std::string() : perform(folder, request); },
                  [this, call](FileResult<std::string> result) {
                    if (call.expired()) return;
                    open_call_.reset();
                    if (!result) return reply(worker_, FileAnswer::Failed, to_json(result.error()));
                    reply(worker_, FileAnswer::Done, std::move(*result));
                  });
  return true;
}

void FileCalls::close() {
  open_call_.reset();
  workspace_.reset();
}

}  // namespace sandboxd
