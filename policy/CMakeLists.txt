library_sources(sources)
add_library(policy STATIC ${sources})
target_link_libraries(policy PUBLIC base PRIVATE Seccomp::Seccomp tomlplusplus::tomlplusplus)
