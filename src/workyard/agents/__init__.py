"""Agents: who they are, and what they are told."""
