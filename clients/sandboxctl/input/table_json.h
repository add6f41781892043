#pragma once

#include <string>

#include "clients/sandboxctl/input/file.h"
#include "tables/table.h"

namespace sandboxd::cli {

// The rows of a UTF-8 table, as a JSON array of objects, or of arrays where it has no header.
Result<std::string> table_as_json(const InputFile& file, char usual_delimiter, const TableChoices& choices,
                                  const Notify& notify);

}  // namespace sandboxd::cli
