find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(guest ${CMAKE_CURRENT_SOURCE_DIR}/guest)
add_custom_command(
  OUTPUT ${guest}/node_modules/.installed
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E copy package-lock.json node_modules/.installed
  DEPENDS ${guest}/package-lock.json
  WORKING_DIRECTORY ${guest}
  COMMENT "Installing the guest's npm packages")

add_executable(guest-tables tables/main.cc)
target_link_libraries(guest-tables PRIVATE ipc)
set_target_properties(guest-tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE bundling CONFIGURE_DEPENDS ${guest}/bundling/*)
set(bundles ${CMAKE_CURRENT_BINARY_DIR}/bundles)
add_custom_command(
  OUTPUT ${bundles}/embedded.cc
  BYPRODUCTS ${bundles}/THIRD_PARTY_LICENSES.txt
  COMMAND guest-tables ${bundles}/tables.json
  COMMAND ${NODE} build.mjs ${bundles}
  DEPENDS guest-tables ${guest}/build.mjs ${bundling} ${guest}/node_modules/.installed
  DEPFILE ${bundles}/embedded.d
  WORKING_DIRECTORY ${guest}
  COMMENT "Bundling the guest's JavaScript")

library_sources(sources)
list(FILTER sources EXCLUDE REGEX "/worker/sql/[^/]*$")
add_executable(sandboxd-worker main.cc ${sources} ${bundles}/embedded.cc)
# V8 is built without RTTI, so its classes cannot be derived from with it.
target_compile_options(sandboxd-worker PRIVATE -fno-rtti)
target_link_libraries(sandboxd-worker PRIVATE ipc build_id ICU::i18n ICU::uc V8::V8)
target_link_libraries(sandboxd-worker PRIVATE Compression::Compression OpenSSL::Crypto)

add_subdirectory(sql)
add_dependencies(sandboxd-worker sandboxd-sql)
add_subdirectory(profiles)
