"""Snapshots of a workspace, kept outside it as Merkle trees, and undo on top of them."""

from workyard.computer.snapshots.local import LocalSnapshots

__all__ = ["LocalSnapshots"]
