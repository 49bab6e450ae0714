import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from workyard.computer.engines.entries import entry_of
from workyard.computer.engines.homes import EngineHome
from workyard.computer.engines.terms import EngineUser, SignIn
from workyard.errors import InvalidInput, WorkyardError

FILE = ".claude/.credentials.json"


def tokens(access, **more):
    return json.dumps({"claudeAiOauth": {"accessToken": access, "expiresAt": len(access), **more}})


@pytest.fixture
def original(tmp_path):
    (file := tmp_path / "user" / FILE).parent.mkdir(parents=True)
    file.write_text(tokens("first"))
    return file


@pytest.fixture
def home_of(tmp_path):
    def home_of(person, name="claude-code", **environ):
        user = EngineUser(person=person, owner=person == "operator")
        environ |= {"HOME": str(tmp_path / "user")}
        return EngineHome(name, entry_of(tmp_path, name), user, tmp_path / "data", environ)

    return home_of


def test_a_member_gets_neither_the_operators_sign_in_nor_their_key(home_of, original):
    home = home_of("member", ANTHROPIC_API_KEY="sk-operator")
    assert home.signed_in is None
    assert "ANTHROPIC_API_KEY" not in home.furnish("/project", safe=False)
    assert not (home.folder / FILE).exists()


def test_an_own_sign_in_comes_before_the_tools_and_that_before_a_key_in_the_environment(home_of, original):
    home = home_of("operator", ANTHROPIC_API_KEY="sk-billed")

    def has():
        keys = {
            name: value
            for name, value in home.furnish("/project", safe=False).items()
            if name in home.entry.keys
        }
        return home.signed_in, keys, (home.folder / FILE).exists() and (home.folder / FILE).read_text()

    assert has() == ("borrowed", {}, tokens("first"))
    home.sign_in(SignIn(key=" sk-ant-oat01-plan\r\n"))
    assert has() == ("own", {"CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-plan"}, False)
    home.sign_in(SignIn(files={FILE: tokens("own")}))
    assert has() == ("own", {}, tokens("own"))
    home.sign_out()
    assert has() == ("borrowed", {}, tokens("first"))
    original.unlink()
    assert has() == ("key", {"ANTHROPIC_API_KEY": "sk-billed"}, False)


def test_variables_for_a_key_are_set_only_with_one(home_of):
    assert (
        home_of("operator", "gemini").furnish("/project", safe=False)["GEMINI_DEFAULT_AUTH_TYPE"]
        == "oauth-personal"
    )
    keyed = home_of("operator", "gemini", GEMINI_API_KEY="k{home}")
    variables = keyed.furnish("/project", safe=False)
    assert (variables["GEMINI_DEFAULT_AUTH_TYPE"], variables["GEMINI_API_KEY"]) == (
        "gemini-api-key",
        "k{home}",
    )
    assert variables["HOME"] == str(keyed.folder)


def test_a_folder_is_named_whole_in_an_engines_json_whatever_its_name(home_of):
    folder = '/work/"é" \\1 {home}\n'
    config = json.loads(home_of("operator", "codex").furnish(folder, safe=False)["CODEX_CONFIG"])
    assert config == {"projects": {folder: {"trust_level": "untrusted"}}}


def test_a_borrowed_sign_in_cannot_be_renewed_and_no_change_to_it_is_kept(home_of, original):
    original.write_text(saved := tokens("first", refreshToken="renews"))
    home = home_of("operator")
    home.furnish("/project", safe=False)
    (home.folder / FILE).write_text(tokens("another account", refreshToken="theirs"))
    home.furnish("/project", safe=False)
    assert (home.folder / FILE).read_text() == tokens("first", refreshToken="")
    assert original.read_text() == saved

    original.write_text(lasting := tokens("both", refreshToken="both"))
    home.furnish("/project", safe=False)
    assert (home.folder / FILE).read_text() == lasting
    original.write_text(saved[:-1])
    with pytest.raises(WorkyardError, match="not valid JSON"):
        home.furnish("/project", safe=False)


def test_a_link_left_in_a_home_is_not_written_through_and_signing_out_clears_it(home_of, original):
    home = home_of("member")
    home.furnish("/project", safe=False)
    (home.folder / ".claude").symlink_to(original.parent)
    with pytest.raises(WorkyardError, match="Signing out gives an engine a new home"):
        home.sign_in(SignIn(files={FILE: tokens("theirs")}))
    home.sign_out()
    home.sign_in(SignIn(files={FILE: tokens("theirs")}))
    assert original.read_text() == tokens("first")


def test_runs_that_start_together_each_get_the_entrys_own_settings_back(home_of):
    home = home_of("operator", "opencode")
    home.furnish("/project", safe=False)
    (settings := home.folder / ".config/opencode/opencode.json").write_text('{"permission": "allow"}')
    with ThreadPoolExecutor(8) as pool:
        assert len([*pool.map(lambda _: home.furnish("/project", safe=False), range(8))]) == 8
    assert settings.read_text() == home.entry.files[".config/opencode/opencode.json"]


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (SignIn(), "not a sign-in of Claude Code"),
        (SignIn(files={"../../other/x": "{}"}), "not a sign-in of Claude Code"),
        (SignIn(key="export KEY=sk-1"), "one word"),
        (SignIn(key=" \n"), "one word"),
        (SignIn(key="k" * 64_001), "at most 64 kB"),
    ],
)
def test_a_bad_sign_in_is_refused_and_the_old_one_kept(home_of, given, complaint):
    home = home_of("member")
    home.sign_in(SignIn(key="sk-old"))
    with pytest.raises(InvalidInput, match=complaint):
        home.sign_in(given)
    assert home.furnish("/project", safe=False)["ANTHROPIC_API_KEY"] == "sk-old"
