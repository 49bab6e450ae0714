from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from tests.support import postgres
from tests.support.scripted import say
from tests.support.yard import THOROUGH
from workyard.conversations.tables import conversations
from workyard.history import searching
from workyard.history.tables import tallies
from workyard.store.postgres import Postgres
from workyard.store.sqlite import Sqlite

PIECES = [
    "round",
    "Rounding",
    "roundabouts",
    "é",
    "E",
    "東",
    "京",
    "1",
    " ",
    " ",
    "-",
    "_",
    '"',
    "*",
    "\0",
    "😀",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
TYPED = st.lists(st.sampled_from([*PIECES, "r", "rou", "roundabou"]), min_size=1, max_size=3).map("".join)


@pytest.fixture
def stores(yard):
    """Each has the same one conversation."""
    yard.env["WORKYARD_DATABASE_URL"] = None
    yard.run(script=[say("Done")])
    url = yard.env["WORKYARD_DATABASE_URL"] = postgres.fresh()
    assert yard.move_database().code == 0
    left = (yard.home / "state/workyard.db").rename(yard.folder / "left.db")
    with closing(Sqlite(left)) as file, closing(Postgres(url)) as server:
        yield file, server


@settings(max_examples=200 if THOROUGH else 25)
@given(said=st.tuples(TEXTS, TEXTS), searches=st.lists(TYPED, min_size=1, max_size=3))
@example(said=("a" * 40_000 + " end", " ".join(map(str, range(20_000)))), searches=["aaaaaaaaa end", "19999"])
def test_sqlite_and_postgres_find_and_mark_the_same(stores, said, searches):
    def search(db):
        conversation = db.scalars(select(tallies.c.conversation)).one()
        for seq, text in enumerate(said, 100):
            searching.index(db, conversation, seq, text)
        listed = select(tallies.c.number).join(conversations, conversations.c.id == tallies.c.conversation)
        return [searching.find(db, typed, listed, 0, 1) for typed in searches]

    on_sqlite, on_postgres = (store.write(search) for store in stores)
    assert on_sqlite == on_postgres
