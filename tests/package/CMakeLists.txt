function(add_package_test name)
  add_test(NAME "package: ${name}" COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("package: ${name}" PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(manuals ${PROJECT_BINARY_DIR}/packaging)
cmake_path(GET V8_LIBRARY_DIR PARENT_PATH toolchain)

add_package_test("the unpacked tarball runs a job with nothing from the toolchain"
                 ${here}/tarball ${PROJECT_BINARY_DIR} ${toolchain})
add_package_test("the default configuration is valid as shipped, and with every key uncommented"
                 ${here}/default-config ${PROJECT_BINARY_DIR})
add_package_test("the configuration reference is current" ${here}/reference $<TARGET_FILE:generate_manual>)
add_package_test("the man pages name every option" ${here}/man-pages ${PROJECT_BINARY_DIR})
foreach(shell bash zsh fish)
  add_package_test("${shell} completes commands, options and values" ${here}/completion ${shell} ${manuals})
endforeach()
add_package_test("the version follows git, and sorts for dpkg, pip and npm" ${here}/version ${CMAKE_COMMAND})
