#pragma once

#include "supervisor/workspace/disk/folder.h"

// The operations that make folders, and move and remove entries. All of them block.
namespace sandboxd {

FileResult<> make_folder(Folder& folder, const std::string& path);

// Gives the path of the first that it made, which is empty if none was missing. It makes none unless there is
// room for all of them and for `content`, which the caller will put in the last.
FileResult<std::string> make_missing_folders(Folder& folder, const std::string& path,
                                             const Tally& content = {});

FileResult<> move_entry(Folder& folder, const std::string& from, const std::string& to);

enum class Removal : std::uint8_t { File, EmptyFolder, Tree };

// A link goes itself, and what it points to stays.
FileResult<> remove_entry(Folder& folder, const std::string& path, Removal removal);

}  // namespace sandboxd
