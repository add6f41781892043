add_node_suites(languages)
