#pragma once

#include <vector>

#include "supervisor/workspace/disk/folder.h"

namespace sandboxd {

// Answers `collect`: a JSON object, of `room` bytes at most, from the path of each file at or beneath `paths`
// to a
// `$bytes` tag. What is missing is left out, and so are a folder's links to anything but the workspace's
// files. An error names the file. It blocks.
FileResult<std::string> collect_output_files(const Folder& folder, const std::vector<std::string>& paths,
                                             std::int64_t room, const std::function<bool()>& is_cancelled);

}  // namespace sandboxd
