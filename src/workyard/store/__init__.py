"""The database, and the log of events in it."""
