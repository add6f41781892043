function(add_package_test name)
  add_test(NAME "package: ${name}" COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("package: ${name}" PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(manuals ${PROJECT_BINARY_DIR}/packaging)
cmake_path(GET V8_LIBRARY_DIR PARENT_PATH toolchain)

add_package_test("the default configuration is valid as shipped, and with every key uncommented"
                 ${here}/default-config ${PROJECT_BINARY_DIR})
add_package_test("the configuration reference is current" ${here}/reference $<TARGET_FILE:generate_manual>)
add_package_test("the man pages name every option" ${here}/man-pages ${PROJECT_BINARY_DIR})
foreach(shell bash zsh fish)
  add_package_test("${shell} completes commands, options and values" ${here}/completion ${shell} ${manuals})
endforeach()
add_package_test("the version follows git, and sorts for dpkg, pip and npm" ${here}/version ${CMAKE_COMMAND})

# The packages are made once, for the tests below.
set(packages ${CMAKE_CURRENT_BINARY_DIR}/packages)
add_package_test("every format builds" ${here}/make-packages ${packages} ${PROJECT_BINARY_DIR} ${toolchain})
add_package_test("the packages are removed" ${CMAKE_COMMAND} -E rm -rf ${packages})
set_tests_properties("package: every format builds" PROPERTIES FIXTURES_SETUP packages)
set_tests_properties("package: the packages are removed" PROPERTIES FIXTURES_CLEANUP packages)

function(add_test_of_packages name script)
  add_package_test("${name}" ${here}/${script} ${packages} ${toolchain})
  set_tests_properties("package: ${name}" PROPERTIES FIXTURES_REQUIRED packages
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${toolchain}/bin)
endfunction()

add_test_of_packages("the unpacked tarball runs a job with nothing from the toolchain" tarball)
add_test_of_packages("the SBOM and the licences cover what is shipped" inventory.py)
add_test_of_packages("the programs, packages and clients have one version" one-version)
add_test_of_packages("the .deb keeps an edited AppArmor profile, and disables it for AppArmor 3" deb-apparmor)
add_test_of_packages("the .deb passes lintian" deb-lintian)
add_test_of_packages("the image runs jobs in a container, as each manifest sets it up" image.py)

add_node_suites(package)
