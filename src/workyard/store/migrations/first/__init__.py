"""The tables of the first revision. Released databases have them, so a change is a new revision."""
