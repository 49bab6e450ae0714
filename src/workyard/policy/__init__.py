"""The gate and what it reasons with. Nothing here does any I/O."""
