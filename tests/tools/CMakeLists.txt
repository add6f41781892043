add_npm_packages(type_checker "Installing tsc, which judges the declarations" ${PROJECT_SOURCE_DIR})
add_node_suites(tools)
