# A script: writes OUTPUT, which defines version(), for the tree at SOURCE. NEXT is the release that it works towards.
#
#   0.2.0                               the commit with the tag v0.2.0, unchanged
#   0.2.0-dev.20261230051200+g1a2b3c4   any other commit, with its time in UTC; edits add ".dirty"
#   0.2.0-dev.0                         a tree that says nothing of its commit
#
# npm and pip both read that form. It has the commit's time, since a shallow clone cannot count commits.
cmake_minimum_required(VERSION 3.25)

function(ask_git variable)
  execute_process(COMMAND git --no-optional-locks -C ${SOURCE} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# Without a .git of its own, the tree may lie inside another project's repository.
if(EXISTS ${SOURCE}/.git)
  ask_git(commit log -1 --no-show-signature "--format=%ct %H")
  ask_git(tag describe --tags --match "v[0-9]*" --exclude "*-*")
  ask_git(edits status --porcelain --untracked-files=no)
elseif(EXISTS ${SOURCE}/cmake/archived_commit.txt)
  # `git archive` fills this file in.
  file(STRINGS ${SOURCE}/cmake/archived_commit.txt commit REGEX "^[0-9]")
  file(STRINGS ${SOURCE}/cmake/archived_commit.txt tag REGEX "^v")
endif()

if(tag MATCHES "^v([0-9]+\\.[0-9]+)\\.([0-9]+)(-.*)?$")
  set(released ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  if(NEXT VERSION_LESS_EQUAL released)
    math(EXPR patch "${CMAKE_MATCH_2} + 1")
    set(NEXT ${CMAKE_MATCH_1}.${patch})
  endif()
endif()

if(DEFINED released AND tag STREQUAL "v${released}" AND "${edits}" STREQUAL "")
  set(version ${released})
elseif(commit MATCHES "^([0-9]+) (.......)")
  # string(TIMESTAMP) formats this time in place of the present.
  set(ENV{SOURCE_DATE_EPOCH} ${CMAKE_MATCH_1})
  string(TIMESTAMP time %Y%m%d%H%M%S UTC)
  set(version ${NEXT}-dev.${time}+g${CMAKE_MATCH_2})
  if(NOT "${edits}" STREQUAL "")
    string(APPEND version .dirty)
  endif()
else()
  set(version ${NEXT}-dev.0)
endif()

# This leaves an equal file untouched, so nothing is rebuilt.
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT
     "#include \"base/version.h\"\nstd::string_view sandboxd::version() { return \"${version}\"; }\n")
