add_node_suites(profiles SANDBOXD_PROGRAM=$<TARGET_FILE:sandboxd>)
