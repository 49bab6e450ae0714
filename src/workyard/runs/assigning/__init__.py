"""From what is asked for to a run in the queue."""
