# A script: writes OUTPUT, which defines build_id() as a digest of the files that SOURCES lists.
file(STRINGS ${SOURCES} sources ENCODING UTF-8)
foreach(source ${sources})
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 id "${digests}")
string(SUBSTRING ${id} 0 16 id)
file(WRITE ${OUTPUT} "#include \"ipc/build_id.h\"\nstd::string_view sandboxd::build_id() { return \"${id}\"; }\n")
