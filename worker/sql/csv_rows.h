#pragma once

#include "tables/table.h"
#include "worker/sql/database.h"

namespace sandboxd {

// Replaces the table `quoted_name` with the rows of `reader`, which go straight into DuckDB's vectors.
// `content` is the text that it reads.
Result<> store_csv(Database& database, std::string_view quoted_name, TableReader& reader,
                   std::string_view content);

}  // namespace sandboxd
