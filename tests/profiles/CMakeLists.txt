add_node_suites(profiles)
