add_test_program(unit)
target_link_libraries(unit_tests PRIVATE cli supervisor)
set_source_files_properties(policy/runbook_test.cc PROPERTIES COMPILE_DEFINITIONS RUNBOOK="${PROJECT_SOURCE_DIR}/docs/runbook.md")
set_source_files_properties(policy/client_tables_test.cc PROPERTIES COMPILE_DEFINITIONS CLIENTS="${PROJECT_SOURCE_DIR}/clients")
