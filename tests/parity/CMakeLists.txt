add_node_suites(parity)
