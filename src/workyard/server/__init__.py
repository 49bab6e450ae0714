"""The HTTP server: it signs people in, and serves the operations, the event stream and the web app."""
