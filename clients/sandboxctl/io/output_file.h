#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clients/sandboxctl/options/exit_status.h"

// Where `--output` puts a job's value. The path "-" is stdout.
namespace sandboxd::cli {

// Before the job runs, so that its value is not lost to a mistyped path. Changes nothing.
Attempt<> check_output(const std::string& path);

// Bytes are saved as they are, a string as UTF-8, and any other value but null as JSON. A regular file is
// replaced whole or not at all.
Attempt<> save_value(const std::string& path, std::string_view value_json);

// Saves each of an outcome's `files` beneath `folder`, in the same way, and gives their paths in the
// workspace. One that cannot be saved stops none of the others.
Attempt<std::vector<std::string>> save_files(const std::string& folder, std::string_view files_json);

}  // namespace sandboxd::cli
