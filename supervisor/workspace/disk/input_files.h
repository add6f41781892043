#pragma once

#include <string_view>

#include "supervisor/workspace/disk/folder.h"

namespace sandboxd {

// A file's content as a client sends it: a JSON string, or a `$bytes` tag.
FileResult<std::string> decode_content(std::string_view json);

// Writes the `files` of a request: a JSON object from path to content. Every path and content, and the quota,
// are checked before the first is written. An error names the file. It blocks.
FileResult<> write_input_files(Folder& folder, std::string_view json,
                               const std::function<bool()>& is_cancelled);

}  // namespace sandboxd
