"""The settings that a person saves, to start runs from."""
