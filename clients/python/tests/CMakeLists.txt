find_program(PYTHON python3 REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  string(REPLACE "test_" "" name ${name})
  add_test(NAME "python: ${name}" COMMAND ${PYTHON} -m pytest -q ${suite})
  set_tests_properties("python: ${name}" PROPERTIES TIMEOUT 180
                       ENVIRONMENT SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>)
endforeach()
