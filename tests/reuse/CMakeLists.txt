add_node_suites(reuse)
