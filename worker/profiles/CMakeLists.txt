add_custom_command(
  OUTPUT ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E copy package-lock.json node_modules/.installed
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the built-in profiles' npm packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/* data/* documents/* python/* shell/*)
set(folder ${PROJECT_BINARY_DIR}/share/sandboxd/profiles)
add_custom_command(
  OUTPUT ${folder}/THIRD_PARTY_LICENSES.txt
  COMMAND ${NODE} build.mjs ${folder}
  DEPENDS build.mjs ${bundling} ${sources} ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the built-in profiles")

# The packages that it ships are taken from this Python's site-packages.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
# Pyodide would download what it misses, so it runs without a network where the host allows that.
execute_process(COMMAND unshare -rn true RESULT_VARIABLE refused ERROR_QUIET)
if(refused EQUAL 0)
  set(offline unshare -rn)
endif()
add_custom_command(
  OUTPUT ${folder}/python/library.zip
  COMMAND ${offline} ${NODE} python/build_library.mjs ${Python3_STDLIB} ${Python3_SITELIB} ${folder}/python
  DEPENDS python/build_library.mjs python/build_library.py
          ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Compiling Python's library")

# What `sandboxctl profile add` runs.
file(GLOB bundler_sources CONFIGURE_DEPENDS bundler/*)
set(libexec ${PROJECT_BINARY_DIR}/libexec/sandboxd)
add_custom_command(
  OUTPUT ${libexec}/bundler.cjs ${libexec}/esbuild
  COMMAND ${NODE} bundler/build.mjs ${libexec}
  DEPENDS ${bundler_sources} ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.installed
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the bundler")
install(FILES ${libexec}/bundler.cjs DESTINATION libexec/sandboxd)
install(PROGRAMS ${libexec}/esbuild DESTINATION libexec/sandboxd)

add_custom_target(profiles ALL DEPENDS ${folder}/THIRD_PARTY_LICENSES.txt ${folder}/python/library.zip
                                       ${libexec}/bundler.cjs)
