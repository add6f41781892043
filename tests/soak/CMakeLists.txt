add_test(NAME "soak: a short run under faults loses and leaks nothing"
         COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/main.mjs --jobs 4000)
set_tests_properties(
  "soak: a short run under faults loses and leaks nothing"
  PROPERTIES LABELS soak TIMEOUT 600 ENVIRONMENT SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>)
