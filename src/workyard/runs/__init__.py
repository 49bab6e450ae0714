"""Attempts at tasks. A run is a conversation with frozen settings, a place in the queue, and evidence."""
