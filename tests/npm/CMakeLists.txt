add_npm_packages(npm_test_packages "Installing the npm packages that the tests bundle")
add_node_suites(npm)
