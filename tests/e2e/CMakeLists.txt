add_test_program(e2e)
add_dependencies(e2e_tests programs)
set_source_files_properties(cli/discovery_test.cc PROPERTIES COMPILE_DEFINITIONS EXAMPLES_FOLDER="${PROJECT_SOURCE_DIR}/examples")
