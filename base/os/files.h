#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/descriptor.h"
#include "base/result.h"
#include "base/units.h"

namespace sandboxd {

Result<Descriptor> open_file(const std::string& path, int flags, mode_t mode = 0);

// Everything up to the end of a file, pipe or socket. Fails as soon as there is more than `limit`.
Result<std::string> read_all(int descriptor, std::string_view name, std::int64_t limit);
Result<std::string> read_file(const std::string& path, std::int64_t limit = 16 * kMiB);

Result<> write_all(int descriptor, std::string_view bytes);

// Writes to a file that exists, as the kernel's control files want it.
Result<> write_control_file(const std::string& path, std::string_view content);

// The names in a folder, without "." and "..".
Result<std::vector<std::string>> list_folder(const std::string& path);

// Makes a folder and any parents that it lacks.
Result<> make_folders(const std::string& path, mode_t mode);

// The part of `path` before its last slash; "." if there is none.
std::string parent_folder(std::string_view path);

// The folder of the running program, with links resolved.
std::string program_folder();

}  // namespace sandboxd
