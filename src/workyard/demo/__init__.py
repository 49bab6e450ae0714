"""`workyard demo`: the real product, with a script in place of a model."""
