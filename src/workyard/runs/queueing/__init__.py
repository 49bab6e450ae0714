"""From a run in the queue to one at work."""
