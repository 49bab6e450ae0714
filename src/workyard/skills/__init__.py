"""Skills in the open Agent Skills format: reading them, keeping them, and loading one on demand."""
