# Defines DuckDB::DuckDB. It needs no header: see worker/sql/duckdb_api.h.
find_library(DuckDB_LIBRARY duckdb)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DuckDB REQUIRED_VARS DuckDB_LIBRARY)

if(DuckDB_FOUND)
  add_library(DuckDB::DuckDB SHARED IMPORTED)
  set_target_properties(DuckDB::DuckDB PROPERTIES IMPORTED_LOCATION ${DuckDB_LIBRARY})
endif()
