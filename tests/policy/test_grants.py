from hypothesis import given
from hypothesis import strategies as st

from workyard.policy.grants import (
    Layer,
    opened,
    selected,
    standing,
    switched,
    useless_entries,
    without_widening,
)

SCOPES = ("instance", "organization", "project", "agent")
TOOLS = ["fs_read", "fs_write", "Fs_Edit", "shell", "shell_job", "web"]
LATER = ["fs_later", "shell_later", "later"]
ENTRIES = st.lists(st.sampled_from([*map(str.lower, TOOLS), "*", "fs_*", "f*", "shell*", "web*"]), max_size=3)
SWITCHES = st.dictionaries(st.sampled_from(TOOLS), st.booleans())


def layers(scope):
    return st.builds(Layer, st.just(scope), st.none() | ENTRIES.map(tuple), ENTRIES.map(tuple))


CHAINS = st.tuples(*map(layers, SCOPES)).map(list)


def granted(chain, tools=(*TOOLS, *LATER)):
    return {tool for tool in tools if standing(tool, (), chain, ()).granted}


def test_absent_inherits_empty_grants_nothing_and_case_is_ignored():
    assert granted([Layer("agent")], TOOLS) == set(TOOLS)
    assert granted([Layer("agent", allow=())]) == set()
    assert granted([Layer("agent", ("fs_*", "shell"), ("fs_write",))], TOOLS) == {
        "fs_read",
        "Fs_Edit",
        "shell",
    }


def test_a_row_says_what_decides_it():
    chain = [Layer("instance", deny=("web",)), Layer("project", ("fs_*", "shell*", "web"))]
    chain.append(Layer("agent", ("fs_read", "web", "shell"), ("shell*",)))

    def row(tool, needs=()):
        found = standing(tool, needs, chain, ["commit"])
        return found.granted, found.state, found.layer

    assert row("fs_read", ["commit"]) == (True, "editable", None)
    assert row("fs_write") == (False, "editable", "agent")
    assert row("fs_read", ["commit", "spend"]) == (False, "permission_off", None)
    assert row("web", ["spend"]) == (False, "denied_above", "instance")
    assert row("later") == (False, "denied_above", "project")
    assert row("shell") == (False, "denied_by_wildcard", "agent")


@given(CHAINS)
def test_a_lower_layer_never_widens(chain):
    for depth in range(1, len(chain)):
        assert granted(chain[: depth + 1]) <= granted(chain[:depth])


@given(CHAINS, st.lists(SWITCHES | st.sampled_from([selected, opened]), max_size=5))
def test_an_editable_switch_stays_where_it_was_put_and_moves_no_other(chain, edits):
    *above, own = chain
    editable = {tool for tool in TOOLS if standing(tool, (), chain, ()).state == "editable"}
    expected = granted(chain, TOOLS)
    for edit in edits:
        if callable(edit):
            own = edit(own, TOOLS)
        else:
            switches = {tool: on for tool, on in edit.items() if tool in editable}
            own = switched(own, switches)
            expected = {tool for tool in TOOLS if switches.get(tool, tool in expected)}
        assert granted([*above, own], TOOLS) == expected
        assert {
            tool for tool in TOOLS if standing(tool, (), [*above, own], ()).state == "editable"
        } == editable


@given(SWITCHES)
def test_later_tools_are_in_all_and_stay_out_of_a_selection(switches):
    everything = switched(Layer("agent"), switches)
    assert granted([everything], LATER) == set(LATER)
    frozen = switched(selected(everything, TOOLS), switches)
    assert granted([frozen], LATER) == set()
    assert granted([opened(frozen, TOOLS)], LATER) == set(LATER)


@given(layers("agent"), layers("agent"), st.sets(st.sampled_from(TOOLS), min_size=1))
def test_an_editor_grants_nothing_that_is_hidden_from_them_and_all_else_that_they_ask(old, new, hidden):
    seen = [tool for tool in TOOLS if tool not in hidden]
    kept = without_widening(old, new, seen, hidden)
    assert granted([kept], hidden) <= granted([old], hidden)
    assert granted([kept], seen) == granted([new], seen)
    assert kept.allow is not None or old.allow is None or "*" in old.allow


@given(CHAINS)
def test_an_allow_entry_is_reported_just_when_higher_layers_leave_it_nothing(chain):
    *above, own = chain
    conceivable = [*TOOLS, *LATER, "f_later", "web_later"]
    useless = {
        entry for entry in own.allow or () if not granted([*above, Layer("agent", (entry,))], conceivable)
    }
    assert {entry for entry, _ in useless_entries(chain)} == useless
