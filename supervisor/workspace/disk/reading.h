#pragma once

#include <optional>

#include "supervisor/workspace/disk/folder.h"

// The operations that change nothing. All of them block.
namespace sandboxd {

// Fewer bytes come where the file ends first. Fails rather than give more than kLargestFileTransfer.
FileResult<std::string> read_content(const Folder& folder, const std::string& path, std::int64_t offset,
                                     std::optional<std::int64_t> length);

// A JSON object: `type`, `size`, `mode`, `ino`, `nlink`, and Node's four times in milliseconds.
FileResult<std::string> describe_entry(const Folder& folder, const std::string& path, LastLink last_link);

// A JSON array of `{name, type, size, modifiedMs}`, sorted by name.
FileResult<std::string> list_entries(const Folder& folder, const std::string& path);

// The same entries without a look at each, as FileOperation::List gives them.
FileResult<std::string> list_names(const Folder& folder, const std::string& path);

// The path from the top, as in "/a/b", with every link followed.
FileResult<std::string> resolve_path(const Folder& folder, const std::string& path);

// `wanted` is as for access(2).
FileResult<> check_access(const Folder& folder, const std::string& path, int wanted);

}  // namespace sandboxd
