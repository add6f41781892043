#pragma once

#include <string_view>

#include "supervisor/workspace/disk/folder.h"

// The operations that give a file content. All of them block, and one that fails leaves the old content.
namespace sandboxd {

enum class IfPresent : std::uint8_t { Replace, Append, Fail };

// Gives the file's size afterwards.
FileResult<std::int64_t> write_content(Folder& folder, const std::string& path, std::string_view content,
                                       IfPresent if_present);

// As write_content, and makes the folders that the path lacks if there is room for the file too.
FileResult<std::int64_t> write_with_folders(Folder& folder, const std::string& path, std::string_view content,
                                            IfPresent if_present);

FileResult<> copy_content(Folder& folder, const std::string& from, const std::string& to,
                          IfPresent if_present);

// These two change a file in place, so a write that fails may have overwritten part of it.
FileResult<> write_part(Folder& folder, const std::string& path, std::string_view content,
                        std::int64_t offset);
FileResult<> resize_file(Folder& folder, const std::string& path, std::int64_t size);

}  // namespace sandboxd
