add_node_suites(node)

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
