library_sources(sources)
add_library(supervisor STATIC ${sources})
target_compile_definitions(supervisor PRIVATE BOOST_ASIO_NO_DEPRECATED)
target_link_libraries(supervisor PUBLIC ipc PRIVATE build_id Boost::process Threads::Threads)
target_link_libraries(supervisor PUBLIC version)
target_link_libraries(supervisor PRIVATE ICU::i18n ICU::uc OpenSSL::Crypto simdutf::simdutf SQLite3::SQLite3)

add_executable(sandboxd main.cc)
target_link_libraries(sandboxd PRIVATE supervisor CLI11::CLI11)
