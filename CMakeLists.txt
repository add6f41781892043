cmake_minimum_required(VERSION 3.25)
project(sandboxd VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(CheckPIESupported)
check_pie_supported()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fstack-protector-strong
                    -fstack-clash-protection)
add_compile_definitions(_GLIBCXX_ASSERTIONS $<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Boost 1.88 CONFIG REQUIRED COMPONENTS json process)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(Seccomp REQUIRED)
find_package(V8 REQUIRED)

# Every .cc file beneath the current folder, except main.cc.
function(library_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/(main\\.cc$|node_modules/)")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(policy)
add_subdirectory(ipc)
add_subdirectory(clients/sandboxctl)
add_custom_target(programs DEPENDS ipc sandboxctl)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
