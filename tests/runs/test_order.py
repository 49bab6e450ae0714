from collections import Counter
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from workyard.policy.boundary import is_within
from workyard.runs.queueing.order import Entrant, extra_slots, line_up

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def entrants(people, **fields):
    return [Entrant(f"{person}{number}", person, **fields) for number, person in enumerate(people)]


def order(queued, live=(), slots=0, served=None):
    return [spot.id for spot in line_up(queued, live, slots, served or {})]


def test_people_take_turns_and_each_ones_runs_keep_their_order():
    assert order(entrants("aaabbc")) == ["a0", "b3", "c5", "a1", "b4", "a2"]


def test_whoever_holds_fewer_slots_comes_first():
    assert order(entrants("abbb"), live=entrants("aa")) == ["b1", "b2", "a0", "b3"]


def test_with_one_slot_it_goes_to_whoever_had_it_least_lately():
    served = {"a": NOW, "b": NOW - timedelta(minutes=1)}
    assert order(entrants("aabc"), served=served)[:3] == ["c3", "b2", "a0"]


def test_any_number_of_long_waits_earn_one_extra_slot():
    def extra(*minutes):
        return extra_slots(
            [Entrant("r", "a", waiting_since=NOW - timedelta(minutes=m)) for m in minutes], NOW
        )

    assert [extra(), extra(59), extra(60), extra(61, 600, 6000)] == [0, 0, 1, 1]


def test_a_run_that_is_barred_does_not_keep_the_folder_from_the_next():
    barred, second = Entrant("1", "a", "/x", barred="Paused."), Entrant("2", "b", "/x")
    assert [(spot.id, spot.reason) for spot in line_up([barred, second], [], 1, {})] == [
        ("2", None),
        ("1", "Paused."),
    ]


FOLDERS = st.sampled_from([None, "/x", "/x/y", "/x/y/z", "/xy", "/w"])


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), FOLDERS, st.sampled_from([None, None, "Barred."])), max_size=12
    ),
    st.integers(1, 4),
)
def test_slots_and_folders_are_never_shared_and_all_but_the_barred_get_their_turn(wishes, slots):
    queued = [Entrant(str(number), *wish) for number, wish in enumerate(wishes)]
    expected, live, started = [run for run in queued if not run.barred], [], []
    while True:
        spots = line_up(queued, live, slots, {})
        assert Counter(spot.id for spot in spots) == Counter(run.id for run in queued)
        starting = [run for run in queued if run.id in {spot.id for spot in spots if not spot.reason}]
        queued, live = [run for run in queued if run not in starting], live + starting
        started += starting
        assert len(live) <= slots
        assert len(live) == slots or not any(spot.wants_slot for spot in spots)
        folders = [run.folder for run in live if run.folder]
        assert sum(is_within(one, other) for one in folders for other in folders) == len(folders)
        if not live:
            break
        live.pop(0)
    assert sorted(started, key=lambda run: int(run.id)) == expected
    for folder in {run.folder for run in expected} - {None}:
        assert [run for run in started if run.folder == folder] == [r for r in expected if r.folder == folder]


def test_an_interrupted_run_keeps_its_turn_in_the_folder_while_it_is_barred():
    older, interrupted = (
        Entrant("older", "ada", "/app/src"),
        Entrant("cut", "bo", "/app", "Paused.", begun=True),
    )
    spots = line_up([older, interrupted], [], 3, {})
    assert [(spot.id, spot.behind) for spot in spots] == [("cut", None), ("older", "cut")]
