add_npm_packages(adapter_packages "Installing the packages that the Node client is tested against")
add_node_suites(adapters)
