"""The tool wrapper, and the tools that Workyard ships."""
