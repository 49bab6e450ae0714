"""A database compiles each statement once. A process of tests opens hundreds, which share that work."""

from workyard.store import sqlite


def share_compiled_statements():
    create, first = sqlite.create_engine, []

    def create_sharing(url, **options):
        engine = create(url, query_cache_size=5_000, **options)
        if first:  # the dialect is a part of each key
            engine.dialect, engine._compiled_cache = first
        else:
            first.extend((engine.dialect, engine._compiled_cache))
        return engine

    sqlite.create_engine = create_sharing
