library_sources(sources)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC ipc doctest::doctest PRIVATE Boost::json Threads::Threads)
set_source_files_properties(process.cc PROPERTIES COMPILE_DEFINITIONS PROGRAM_FOLDER="${PROJECT_BINARY_DIR}/bin")
