from tests.support.works import works  # noqa: F401
