#pragma once

#include <vector>

#include "clients/sandboxctl/input/file.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

struct InputFiles {
  // The `files` of a request.
  JsonObject json;
  std::int64_t bytes = 0;
  // With the folders that they need.
  std::int64_t entries = 0;
};

// Each argument of --file is [NAME=]PATH, and a folder is sent with all the files beneath it. Without NAME, a
// path beneath the current folder is its own name, and any other has its last part. Bytes are sent as they
// are.
Result<InputFiles> read_input_files(const std::vector<std::string>& arguments, const Notify& notify);

}  // namespace sandboxd::cli
