#pragma once

#include "clients/sandboxctl/input/file.h"
#include "clients/sandboxctl/input/json_data.h"

namespace sandboxd::cli {

// A JSON file of settings, in any encoding, as checked JSON on one line.
inline Result<std::string> read_json_file(const std::string& path, const Notify& notify) {
  auto file = read_input(path, 16 * kMiB);
  RETURN_IF_FAILED(file);
  const auto decoded = decode_text(std::move(*file), {.remedy = "save it as UTF-8"}, notify);
  RETURN_IF_FAILED(decoded);
  return read_json(*decoded, notify);
}

}  // namespace sandboxd::cli
