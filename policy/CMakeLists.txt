library_sources(sources)
add_library(policy STATIC ${sources})
target_link_libraries(policy PUBLIC fmt::fmt PRIVATE Seccomp::Seccomp tomlplusplus::tomlplusplus)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SANDBOXD_VERSION="${PROJECT_VERSION}")
