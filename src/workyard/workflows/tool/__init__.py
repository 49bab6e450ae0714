"""The `workflow` tool."""
