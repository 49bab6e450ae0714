"""The trusted Git helper. The side that holds a login and the side that reads a checkout never meet."""
