#pragma once

#include "clients/sandboxctl/input/table/records.h"
#include "clients/sandboxctl/input/table/table.h"

namespace sandboxd::cli {

// Finds the delimiter, and passes over any title. The reader's next record is the header, or the first row
// of a table that has none.
Result<RecordReader> find_table(const InputFile& file, char usual_delimiter, const TableChoices& choices,
                                const Notify& notify);

}  // namespace sandboxd::cli
