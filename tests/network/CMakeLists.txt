add_node_suites(network)
