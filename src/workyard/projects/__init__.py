"""People, the projects that they belong to, and the workspaces of those."""
