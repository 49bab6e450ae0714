"""The loop. It is handed a prompt, tools and policy, and knows no feature."""
