library_sources(sources)
add_executable(sandboxd-egress main.cc ${sources})
target_link_libraries(sandboxd-egress PRIVATE ipc build_id c-ares::cares CURL::libcurl OpenSSL::SSL)
