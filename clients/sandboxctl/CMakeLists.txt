library_sources(sources)
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC ipc PRIVATE CLI11::CLI11)

# glibc has iconv built in. Where GNU libiconv is installed, its header comes first and needs its library.
find_library(Iconv_LIBRARY iconv)
if(Iconv_LIBRARY)
  target_link_libraries(cli PRIVATE ${Iconv_LIBRARY})
endif()

# CLI11 runs once, on a few words, and takes several times as long to compile optimised.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

add_executable(sandboxctl main.cc)
target_link_libraries(sandboxctl PRIVATE cli)
