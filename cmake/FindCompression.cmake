# Defines Compression::Compression: zlib, Brotli and Zstandard, which V8's library links too.
find_path(Compression_INCLUDE_DIR brotli/encode.h)
foreach(name z brotlidec brotlienc zstd)
  find_library(Compression_${name}_LIBRARY ${name})
  list(APPEND Compression_VARIABLES Compression_${name}_LIBRARY)
  list(APPEND Compression_LIBRARIES ${Compression_${name}_LIBRARY})
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Compression REQUIRED_VARS ${Compression_VARIABLES} Compression_INCLUDE_DIR)

if(Compression_FOUND)
  add_library(Compression::Compression INTERFACE IMPORTED)
  target_include_directories(Compression::Compression INTERFACE ${Compression_INCLUDE_DIR})
  target_link_libraries(Compression::Compression INTERFACE ${Compression_LIBRARIES})
endif()
