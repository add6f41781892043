add_test_program(unit)
target_link_libraries(unit_tests PRIVATE cli supervisor)
set_source_files_properties(policy/runbook_test.cc PROPERTIES COMPILE_DEFINITIONS RUNBOOK="${PROJECT_SOURCE_DIR}/docs/runbook.md")
