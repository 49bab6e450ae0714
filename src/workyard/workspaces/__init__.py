"""The folders that agents work in, and their files."""
