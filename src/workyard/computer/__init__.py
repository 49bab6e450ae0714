"""The one seam to the machine: files, sandboxed processes and snapshots."""
