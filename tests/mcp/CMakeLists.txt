add_npm_packages(mcp_client "Installing the MCP client")
add_node_suites(mcp)

foreach(name tool state)
  add_test(NAME "mcp: ${name}, by URL" COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties("mcp: ${name}, by URL" PROPERTIES LABELS mcp TIMEOUT 300 ENVIRONMENT
                       "SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>;SANDBOXD_TEST_TRANSPORT=url")
endforeach()
