"""Delivers `advance`: in this process for the command line, through DBOS in a server."""
