"""Real parts that tests share: a scripted model over HTTP, and ways to run Workyard."""
