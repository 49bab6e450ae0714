"""Workyard: hand work to AI agents and trust what comes back."""
