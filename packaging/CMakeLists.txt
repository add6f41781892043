library_sources(sources)
add_executable(generate_manual generator/main.cc ${sources})
# It runs for a moment, at build time, and compiles twice as fast unoptimised.
target_compile_options(generate_manual PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(generate_manual PRIVATE cli)
set_target_properties(generate_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(reference ${PROJECT_SOURCE_DIR}/docs/configuration.md)
add_custom_target(reference COMMAND generate_manual ${reference} ${reference})

# Makes `name` from manuals/`name`.in, and installs it as `path`.
function(add_manual name path)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/manuals/${name}.in)
  add_custom_command(OUTPUT ${name} COMMAND generate_manual ${source} ${name} DEPENDS generate_manual ${source})
  target_sources(manuals PRIVATE ${name})
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME installed_name)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder} RENAME ${installed_name})
endfunction()

add_custom_target(manuals ALL)
add_manual(sandboxd.toml share/sandboxd/sandboxd.toml)
add_manual(sandboxctl.1 share/man/man1/sandboxctl.1)
add_manual(sandboxd.toml.5 share/man/man5/sandboxd.toml.5)
add_manual(sandboxd.8 share/man/man8/sandboxd.8)
add_manual(sandboxctl.bash share/bash-completion/completions/sandboxctl)
add_manual(sandboxctl.zsh share/zsh/site-functions/_sandboxctl)
add_manual(sandboxctl.fish share/fish/vendor_completions.d/sandboxctl.fish)

# Not install(TARGETS): that ends the build tree's run paths with a colon, which means the current folder.
foreach(program sandboxd sandboxd-worker sandboxd-egress sandboxctl)
  # Where scripts/package puts the libraries. It then drops the rest of the run path.
  set_property(TARGET ${program} APPEND PROPERTY BUILD_RPATH $ORIGIN/../lib/sandboxd)
  install(PROGRAMS $<TARGET_FILE:${program}> DESTINATION bin)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/sandboxd DESTINATION lib OPTIONAL)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/sandboxd DESTINATION share OPTIONAL)

install(FILES systemd/sandboxd.service systemd/sandboxd.socket DESTINATION lib/systemd/system)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME sandboxd.conf)
install(DIRECTORY apparmor DESTINATION share/sandboxd)

set(documents share/doc/sandboxd)
# Laid out as in the repository, so that the pages' links work.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/ containers haproxy prometheus DESTINATION ${documents}/examples OPTIONAL
        PATTERN node_modules EXCLUDE PATTERN secrets EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} OPTIONAL)
install(FILES ${PROJECT_BINARY_DIR}/worker/bundles/THIRD_PARTY_LICENSES.txt
              ${PROJECT_BINARY_DIR}/worker/bundles/components.json
        DESTINATION ${documents}/licenses/guest-libraries OPTIONAL)
