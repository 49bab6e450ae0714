"""What holds for the whole installation: platform settings and model providers."""
