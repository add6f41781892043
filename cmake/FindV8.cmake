# Defines V8::V8, from Node.js 26 built as a shared library. The headers are taken from beside the
# library, because a system's include/node often belongs to another V8.
find_library(V8_LIBRARY NAMES libnode.so.147)
cmake_path(GET V8_LIBRARY PARENT_PATH V8_LIBRARY_DIR)
find_path(V8_INCLUDE_DIR v8.h PATHS ${V8_LIBRARY_DIR}/../include/node NO_DEFAULT_PATH)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  V8 REQUIRED_VARS V8_LIBRARY V8_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Add a prefix with lib/libnode.so.147 and include/node to CMAKE_PREFIX_PATH.")

if(V8_FOUND)
  add_library(V8::V8 SHARED IMPORTED)
  set_target_properties(V8::V8 PROPERTIES IMPORTED_LOCATION ${V8_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${V8_INCLUDE_DIR})
endif()
