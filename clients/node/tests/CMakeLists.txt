add_node_suites(node)

# Every suite that can take a URL runs over a WebSocket too.
file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
list(FILTER suites EXCLUDE REGEX "/(examples|install|private|remote)\\.test\\.mjs$")
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME "node websocket: ${name}" COMMAND ${NODE} ${suite})
  set_tests_properties("node websocket: ${name}" PROPERTIES LABELS node TIMEOUT 300
                       ENVIRONMENT "SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>;TEST_TRANSPORT=websocket")
endforeach()

# The client supports older releases than the toolchain's, so the tests also run on the system's own.
find_program(SYSTEM_NODE node PATHS /usr/bin /usr/local/bin NO_DEFAULT_PATH)
if(SYSTEM_NODE)
  execute_process(COMMAND ${SYSTEM_NODE} --print process.versions.node OUTPUT_VARIABLE system_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(system_version VERSION_GREATER_EQUAL 20 AND NOT SYSTEM_NODE STREQUAL NODE)
  set(NODE ${SYSTEM_NODE})
  add_node_suites("node ${system_version}")
endif()
