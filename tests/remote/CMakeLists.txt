add_node_suites(remote)
