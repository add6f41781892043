add_npm_packages(mcp_client "Installing the MCP client")
add_node_suites(mcp)
