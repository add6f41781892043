#include "supervisor/services/file_transfer.h"

#include "supervisor/workspace/disk/input_files.h"
#include "supervisor/workspace/disk/output_files.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {
namespace {

using Waiter = std::weak_ptr<FileTransfer::Done>;

std::function<bool()> has_gone(Waiter waiter) {
  return [waiter = std::move(waiter)] { return waiter.expired(); };
}

Workspace::Done answering(Waiter waiter) {
  return [waiter = std::move(waiter)](FileResult<std::string> result, const DiskCost&) {
    const auto done = waiter.lock();
    if (!done) return;
    if (result) return (*done)(SharedText(std::move(*result)));
    (*done)(std::unexpected(Error{result.error().code, result.error().reason()}));
  };
}

}  // namespace

void FileTransfer::write(SharedText files, Done done) {
  done_ = std::make_shared<Done>(std::move(done));
  workspace_.run(
      [files = std::move(files), is_cancelled = has_gone(done_)](Folder& folder) {
        return write_input_files(folder, files.view(), is_cancelled).transform([] { return std::string(); });
      },
      answering(done_));
}

void FileTransfer::collect(std::vector<std::string> paths, std::int64_t room, Done done) {
  done_ = std::make_shared<Done>(std::move(done));
  workspace_.run([paths = std::move(paths), room, is_cancelled = has_gone(done_)](
                     Folder& folder) { return collect_output_files(folder, paths, room, is_cancelled); },
                 answering(done_));
}

}  // namespace sandboxd
