"""Calling the operations from another process."""
