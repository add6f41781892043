library_sources(sources)
add_library(base STATIC ${sources})
target_link_libraries(base PUBLIC fmt::fmt PRIVATE OpenSSL::SSL)
# Only for its UTF-8 macros, which need no library.
target_include_directories(base SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})
# It includes <fmt/format.h>, which must come before any use of fmt.
set_source_files_properties(result.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A library of its own, so that a new commit compiles one line and relinks only the programs that show it.
add_custom_target(
  find_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DNEXT=${PROJECT_VERSION} -DOUTPUT=version.cc
          -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake
  BYPRODUCTS version.cc
  COMMENT "Finding the version")
add_library(version STATIC ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
