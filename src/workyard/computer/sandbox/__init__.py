"""The operating system's sandboxes, and the one supervisor that runs inside any of them."""
