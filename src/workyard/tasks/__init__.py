"""Work that is written down. Nothing here starts any: that is for `runs`."""
