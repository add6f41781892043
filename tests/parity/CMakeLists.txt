add_node_suites(parity SANDBOXD=$<TARGET_FILE:sandboxd>)
