find_package(doctest CONFIG REQUIRED)
include(${doctest_DIR}/doctest.cmake)

# Tests spend their time in other processes, and compile twice as fast unoptimised.
add_compile_options(-O0 -U_FORTIFY_SOURCE)
add_compile_definitions(DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Under Clang, doctest names tests by their line, and a folder's files are compiled as one.
add_compile_definitions(DOCTEST_COUNTER=__COUNTER__)

add_library(test_main OBJECT main.cc)
target_link_libraries(test_main PUBLIC doctest::doctest)

# Builds every source beneath the current folder into KIND_tests, and registers each of its tests.
function(add_test_program kind)
  library_sources(sources)
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_main test_support)
  set_target_properties(${kind}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  doctest_discover_tests(${kind}_tests TEST_PREFIX "${kind}: "
                         PROPERTIES LABELS ${kind} TIMEOUT 180 SKIP_REGULAR_EXPRESSION "TEST.SKIPPED:")
endfunction()

# Registers each *.test.mjs of the current folder.
find_program(NODE node REQUIRED)
function(add_node_suites prefix)
  file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
  foreach(suite ${suites})
    cmake_path(GET suite STEM name)
    add_test(NAME "${prefix}: ${name}" COMMAND ${NODE} ${suite})
    set_tests_properties("${prefix}: ${name}" PROPERTIES LABELS ${prefix} TIMEOUT 300
                         ENVIRONMENT SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>)
  endforeach()
endfunction()

# Installs what package-lock.json lists, in the current folder or in one that is named last.
function(add_npm_packages target comment)
  find_program(NPM npm REQUIRED)
  set(folders ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR})
  list(GET folders 0 folder)
  set(installed ${folder}/node_modules/.installed)
  add_custom_command(
    OUTPUT ${installed}
    COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E copy package-lock.json ${installed}
    DEPENDS ${folder}/package-lock.json
    WORKING_DIRECTORY ${folder}
    COMMENT ${comment})
  add_custom_target(${target} ALL DEPENDS ${installed})
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(e2e)
add_subdirectory(fuzz)
add_subdirectory(probe)
add_subdirectory(parity)
add_subdirectory(npm)
add_subdirectory(reuse)
add_subdirectory(network)
add_subdirectory(remote)
add_subdirectory(mcp)
add_subdirectory(../clients/node/tests node)
add_subdirectory(adapters)
add_subdirectory(profiles)
add_subdirectory(languages)
add_subdirectory(tools)
add_subdirectory(../clients/python/tests python)
add_subdirectory(package)
add_subdirectory(soak)

# For scripts/bench.
add_executable(duckdb-alone EXCLUDE_FROM_ALL bench/duckdb_alone.cc)
target_link_libraries(duckdb-alone PRIVATE DuckDB::DuckDB)
set_target_properties(duckdb-alone PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
