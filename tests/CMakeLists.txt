find_package(doctest CONFIG REQUIRED)
include(${doctest_DIR}/doctest.cmake)

# Tests spend their time in other processes, and compile twice as fast unoptimised.
add_compile_options(-O0 -U_FORTIFY_SOURCE)
add_compile_definitions(DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_library(test_main OBJECT main.cc)
target_link_libraries(test_main PUBLIC doctest::doctest)

add_subdirectory(unit)
