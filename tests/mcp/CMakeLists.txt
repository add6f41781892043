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

add_node_suites(mcp)
