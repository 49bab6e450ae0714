from tests.support.gitwork import bare, host, work

__all__ = ["bare", "host", "work"]
