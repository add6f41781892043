library_sources(sources)
add_library(tables STATIC ${sources})
target_link_libraries(tables PUBLIC base PRIVATE Boost::headers ICU::i18n ICU::uc)
# Spirit is slow to compile.
set_source_files_properties(records.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
