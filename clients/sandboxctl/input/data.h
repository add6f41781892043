#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "clients/sandboxctl/input/file.h"
#include "tables/table.h"

namespace sandboxd::cli {

enum class DataFormat : std::uint8_t { Json, JsonLines, Csv, Tsv, Text, Bytes };

// What the user said about a data file. The rest is found from its name and content.
struct DataChoices {
  std::optional<DataFormat> format;
  std::optional<std::string> encoding;
  TableChoices table;
};

// The job's `data`, as JSON on one line.
Result<std::string> data_as_json(InputFile file, const DataChoices& choices, const Notify& notify);

}  // namespace sandboxd::cli
