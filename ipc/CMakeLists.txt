library_sources(sources)
add_library(ipc STATIC ${sources})
target_link_libraries(ipc PUBLIC policy)
