library_sources(sources)
add_library(ipc STATIC ${sources})
target_link_libraries(ipc PUBLIC policy PRIVATE Boost::json simdutf::simdutf)
# A worker writes JSON, but must not load the libraries that read it: V8 has its own simdutf, under the same names.
set_source_files_properties(json/writer.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A library of its own, so that a change to the supervisor or the worker relinks nothing else.
foreach(folder base policy ipc worker egress supervisor)
  list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.cc ${PROJECT_SOURCE_DIR}/${folder}/*.h)
endforeach()
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS ${patterns})
list(FILTER program_sources EXCLUDE REGEX "/node_modules/")
list(JOIN program_sources "\n" listing)
file(CONFIGURE OUTPUT program_sources.txt CONTENT "${listing}" @ONLY)
add_custom_command(
  OUTPUT build_id.cc
  COMMAND ${CMAKE_COMMAND} -DSOURCES=program_sources.txt -DOUTPUT=build_id.cc -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  DEPENDS ${program_sources} ${CMAKE_CURRENT_BINARY_DIR}/program_sources.txt)
add_library(build_id STATIC build_id.cc)
