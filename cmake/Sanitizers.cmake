# SANDBOXD_SANITIZE is for scripts/test-sanitized, and SANDBOXD_FUZZ for scripts/fuzz. Neither can build a worker
# that runs: a sanitizer needs syscalls and address space that confinement denies.
option(SANDBOXD_SANITIZE "Build with AddressSanitizer and UBSan, which write their reports to reports/" OFF)
option(SANDBOXD_FUZZ "Build with Clang's sanitizers, and link tests/fuzz with libFuzzer" OFF)

if(SANDBOXD_SANITIZE OR SANDBOXD_FUZZ)
  # The vptr check opens a pipe, and reports a fault where there is none once descriptors have run out.
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

if(SANDBOXD_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
elseif(SANDBOXD_SANITIZE)
  add_library(sanitizer_options OBJECT tests/sanitizer_options.cc)
  target_compile_definitions(sanitizer_options PRIVATE REPORTS="${PROJECT_BINARY_DIR}/reports")
  # As a shared library, GCC's UBSan ignores log_path.
  add_link_options(-static-libasan -static-libubsan)
  link_libraries(sanitizer_options)
endif()
