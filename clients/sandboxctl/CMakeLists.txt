library_sources(sources)
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC ipc tables version PRIVATE CLI11::CLI11 simdutf::simdutf tomlplusplus::tomlplusplus)

find_library(Edit_LIBRARY edit REQUIRED)
target_link_libraries(cli PRIVATE ${Edit_LIBRARY})

# CLI11 and toml++ run once, on little text, and take several times as long to compile optimised.
set_source_files_properties(commands/command_line.cc config/toml_outline.cc PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

add_executable(sandboxctl main.cc)
target_link_libraries(sandboxctl PRIVATE cli)
