find_program(PYTHON python3 REQUIRED)

# The others run over both transports.
set(socket_only package private_daemon schemas)
set(url_only remote)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  string(REPLACE "test_" "" name ${name})
  set(transports socket url)
  if(name IN_LIST socket_only)
    set(transports socket)
  elseif(name IN_LIST url_only)
    set(transports url)
  endif()
  foreach(transport ${transports})
    add_test(NAME "python: ${name}, by ${transport}" COMMAND ${PYTHON} -m pytest -q ${suite})
    set_tests_properties(
      "python: ${name}, by ${transport}"
      PROPERTIES TIMEOUT 180
                 ENVIRONMENT "SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>;SANDBOXD_TEST_TRANSPORT=${transport}")
  endforeach()
endforeach()
