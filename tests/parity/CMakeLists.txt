find_program(NODE node REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME "parity: ${name}" COMMAND ${NODE} ${suite})
  set_tests_properties("parity: ${name}" PROPERTIES TIMEOUT 180 ENVIRONMENT SANDBOXD=$<TARGET_FILE:sandboxd>)
endforeach()
