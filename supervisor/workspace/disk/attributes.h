#pragma once

#include "ipc/file_frames.h"
#include "supervisor/workspace/disk/folder.h"

// The operations that change an entry's mode or times. They follow links, and block.
namespace sandboxd {

// Sets the permission bits, but leaves a folder open to the daemon, which must be able to measure and remove
// it. Other users can reach a persistent workspace, so there only a file's execute bits change.
FileResult<> change_mode(const Folder& folder, const std::string& path, mode_t mode);

FileResult<> change_times(const Folder& folder, const std::string& path, const FileTimes& times);

}  // namespace sandboxd
