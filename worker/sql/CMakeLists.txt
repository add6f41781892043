# DuckDB and its bindings, in a file that only the templates that need it load.
library_sources(sources)
set(shared ../bindings/natives.cc ../engine/native_memory.cc ../engine/strings.cc)
set_source_files_properties(${shared} PROPERTIES UNITY_GROUP worker_sql)
add_library(sandboxd-sql MODULE ${sources} ${shared})
target_compile_options(sandboxd-sql PRIVATE -fno-rtti -fvisibility=hidden)
target_link_libraries(sandboxd-sql PRIVATE tables DuckDB::DuckDB ICU::i18n ICU::uc V8::V8)
target_link_options(sandboxd-sql PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
set_target_properties(sandboxd-sql PROPERTIES PREFIX "" OUTPUT_NAME sql
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sandboxd)
