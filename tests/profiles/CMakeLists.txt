find_program(NODE node REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME "profiles: ${name}" COMMAND ${NODE} ${suite})
  set_tests_properties("profiles: ${name}" PROPERTIES TIMEOUT 180 ENVIRONMENT SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>)
endforeach()
