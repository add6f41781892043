find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed)
add_custom_command(
  OUTPUT ${installed}
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E copy package-lock.json ${installed}
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the MCP client")
add_custom_target(mcp_client ALL DEPENDS ${installed})

file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME "mcp: ${name}" COMMAND ${NODE} ${suite})
  set_tests_properties("mcp: ${name}" PROPERTIES TIMEOUT 180 ENVIRONMENT SANDBOXD_BIN=$<TARGET_FILE_DIR:sandboxctl>)
endforeach()
