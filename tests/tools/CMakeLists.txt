add_node_suites(tools)
