find_program(NODE node REQUIRED)
# The client supports older releases than the toolchain's, so the tests also run on the system's own.
find_program(SYSTEM_NODE node PATHS /usr/bin /usr/local/bin NO_DEFAULT_PATH)
if(SYSTEM_NODE)
  execute_process(COMMAND ${SYSTEM_NODE} --print process.versions.node OUTPUT_VARIABLE system_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

function(add_node_test name node suite)
  add_test(NAME ${name} COMMAND ${node} ${suite})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT SANDBOXD=$<TARGET_FILE:sandboxd>)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_node_test("node: ${name}" ${NODE} ${suite})
  if(system_version VERSION_GREATER_EQUAL 20 AND NOT SYSTEM_NODE STREQUAL NODE)
    add_node_test("node ${system_version}: ${name}" ${SYSTEM_NODE} ${suite})
  endif()
endforeach()
