add_executable(rogue_worker rogue_worker/main.cc)
target_link_libraries(rogue_worker PRIVATE ipc)
set_target_properties(rogue_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test_program(e2e)
add_dependencies(e2e_tests programs rogue_worker)
set_source_files_properties(cli/discovery_test.cc PROPERTIES COMPILE_DEFINITIONS EXAMPLES_FOLDER="${PROJECT_SOURCE_DIR}/examples")
set_source_files_properties(http/http_client.cc PROPERTIES COMPILE_DEFINITIONS PACKAGING_FOLDER="${PROJECT_SOURCE_DIR}/packaging")
target_link_libraries(e2e_tests PRIVATE version SQLite3::SQLite3)
