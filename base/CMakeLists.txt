library_sources(sources)
add_library(base STATIC ${sources})
target_link_libraries(base PUBLIC fmt::fmt)
# Only for its UTF-8 macros, which need no library.
target_include_directories(base SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SANDBOXD_VERSION="${PROJECT_VERSION}")
# It includes <fmt/format.h>, which must come before any use of fmt.
set_source_files_properties(result.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
