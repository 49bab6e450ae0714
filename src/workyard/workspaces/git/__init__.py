"""The Git tools, and the sign-ins that they use."""
