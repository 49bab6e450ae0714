"""People, how they show who they are, and the projects that they belong to."""
