library_sources(sources)
add_library(policy STATIC ${sources})
target_link_libraries(policy PUBLIC fmt::fmt PRIVATE Seccomp::Seccomp tomlplusplus::tomlplusplus)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SANDBOXD_VERSION="${PROJECT_VERSION}")
# It includes <fmt/format.h>, which must come before any use of fmt.
set_source_files_properties(result.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
