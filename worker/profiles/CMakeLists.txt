add_custom_command(
  OUTPUT ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E copy package-lock.json node_modules/.installed
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the built-in profiles' npm packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS data/* documents/*)
set(folder ${PROJECT_BINARY_DIR}/share/sandboxd/profiles)
add_custom_command(
  OUTPUT ${folder}/THIRD_PARTY_LICENSES.txt
  COMMAND ${NODE} build.mjs ${folder}
  DEPENDS build.mjs NOTICES.txt ${sources} ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the built-in profiles")
add_custom_target(profiles ALL DEPENDS ${folder}/THIRD_PARTY_LICENSES.txt)
