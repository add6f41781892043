#pragma once

#include <string>
#include <string_view>

#include "clients/sandboxctl/options/exit_status.h"

// Where `--output` puts a job's value. The path "-" is stdout.
namespace sandboxd::cli {

// Before the job runs, so that its value is not lost to a mistyped path. Changes nothing.
Attempt<> check_output(const std::string& path);

// Bytes are saved as they are, a string as UTF-8, and any other value but null as JSON. A regular file is
// replaced whole or not at all.
Attempt<> save_value(const std::string& path, std::string_view value_json);

}  // namespace sandboxd::cli
