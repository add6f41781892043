#pragma once

#include "tables/records.h"
#include "tables/table.h"

namespace sandboxd {

// Finds the delimiter, and passes over any title. The reader's next record is the header, or the first row
// of a table that has none.
Result<RecordReader> find_table(const TextSource& source, char usual_delimiter, const TableChoices& choices,
                                const Notify& notify);

}  // namespace sandboxd
