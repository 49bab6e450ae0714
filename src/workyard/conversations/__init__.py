"""Conversations, and what people do with them."""
