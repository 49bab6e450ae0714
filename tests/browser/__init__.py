"""A package, so that Playwright and its event loop can end before the tests of other folders begin."""
