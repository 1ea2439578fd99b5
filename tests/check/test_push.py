import pytest

from gitmem import Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.hooks import hooks_install
from tests.running import commit_by_hand, git, gitmem_json, put
from tests.support.hooks import AGENT, EPISODE, TOKEN, attempt, follow, passes, refused, set_policy

RULE = "- one\n"


def push(vault, *refs):
    return attempt(vault, "push", "origin", *(refs or ["HEAD"]))


@pytest.fixture
def server(vault, tmp_path):
    git(tmp_path, "init", "--bare", "server.git")
    git(vault, "remote", "add", "origin", tmp_path / "server.git")
    hooks_install(VaultChoice(str(tmp_path / "server.git")))
    return tmp_path / "server.git"


@pytest.fixture
def team(vault, server):
    """A vault whose server has an episodic note, a protected one, and the policy."""
    commit_by_hand(vault, {"log.md": EPISODE, "rules/a.md": RULE, "plan.md": "- plan\n"})
    set_policy(vault, 'protected = ["rules/"]')
    git(server, "fetch", vault.root, "main:main")
    git(vault, "fetch", "origin")
    return vault


@pytest.mark.parametrize(
    "files", [{"log.md": "rewritten"}, {"log.md": None}, {"log.md": None, "moved.md": EPISODE + "and edited\n"}]
)
def test_a_changed_episodic_note_is_refused_until_the_hint_is_followed(team, files):
    commit_by_hand(team, files)
    team.write("other", content="Good work on top.")
    follow(team, refused(push(team), "immutable").stderr, "git --literal-pathspecs restore")
    passes(push(team))


def test_a_person_can_allow_an_earlier_commit_and_an_agent_cannot(team):
    commit_by_hand(team, {"log.md": "rewritten"}, *AGENT, "--trailer", "Gitmem-Override: immutable")
    commit_by_hand(team, {"b.md": "b"}, "--trailer", "Gitmem-Override: immutable")
    follow(team, refused(push(team), "immutable").stderr, "git commit --allow-empty")
    passes(push(team))


def test_an_override_covers_only_its_own_commit(team):
    team.edit("log", "append", content="Allowed.", force=True)
    commit_by_hand(team, {"log.md": "Not allowed."})
    refused(push(team), "immutable")
    passes(push(team, "HEAD~:main"))


def test_a_corrected_slip_does_not_count_against_a_later_allowed_edit(team):
    commit_by_hand(team, {"rules/a.md": "slip"}, *AGENT)
    commit_by_hand(team, {"rules/a.md": RULE})
    team.edit("rules/a", "append", content="- two")
    passes(push(team))


@pytest.mark.parametrize("proposal", [None, "tidy"])
def test_a_moved_episodic_note_may_leave_its_path_to_another(team, proposal):
    calls = [{"op": "move", "note": "log", "to": "old"}, {"op": "write", "note": "log", "content": "New."}]
    team.apply(calls, propose=proposal)
    if proposal:
        team.accept(proposal)
    team.edit("log", "append", content="More.")
    passes(push(team))
    steps = [("old", "spare"), ("plan", "old"), ("spare", "plan")]
    team.apply([{"op": "move", "note": old, "to": new} for old, new in steps])
    passes(push(team))
    team.undo()
    passes(push(team))


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ({"log.md": "New.", "old.md": EPISODE + "Edited.\n"}, "log.md", "old.md"),
        ({"log.md": "New."}, "log.md", "old.md"),
        ({"log.md": "New."}, "log.md", "log.md"),
        ({"log.md": "New.", "old.txt": EPISODE}, "log.md", "old.txt"),
        ({"log.md": None, ".gitmem-conflicts/log.md": EPISODE}, "log.md", ".gitmem-conflicts/log.md"),
        ({"log.md": "- plan\n", "plan.md": None}, "plan.md", "log.md"),
    ],
)
def test_a_false_move_lets_no_change_to_an_episodic_note_through(team, files, old, new):
    block = ("Gitmem-Op: apply", f"Gitmem-Moved-From: {old}", f"Gitmem-Moved-To: {new}")
    commit_by_hand(team, files, *(f"--trailer={line}" for line in block))
    refused(push(team), "immutable")


@pytest.mark.parametrize(
    "back",
    [
        lambda vault: vault.undo(),
        lambda vault: vault.restore("plan"),
        lambda vault: vault.apply([{"op": "restore", "note": "plan"}, {"op": "move", "note": "plan", "to": "p"}]),
        lambda vault: (vault.restore("plan"), vault.edit("plan", "append", content="[[x]]"), vault.undo()),
        lambda vault: (vault.restore("plan", propose="back"), vault.accept("back")),
    ],
)
def test_restored_text_needs_no_concept(team, back):
    set_policy(team, "require_concepts = true")
    team.delete("plan")
    passes(push(team))
    back(team)
    passes(push(team))
    assert {found["severity"] for found in gitmem_json(team, "check")["findings"]} == {"warning"}


def test_only_the_net_change_counts(team):
    commit_by_hand(team, {"new.md": EPISODE, "log.md": None, "2026/log.md": EPISODE})
    commit_by_hand(team, {"new.md": EPISODE + "Edited before anyone saw it.\n"})
    passes(push(team))


def test_the_policy_is_the_one_from_before_the_push(team):
    set_policy(team, "require_concepts = true")
    commit_by_hand(team, {"plain.md": "No concept yet.\n"})
    commit_by_hand(team, {"rules/a.md": "by an agent"}, *AGENT)
    assert "no_concept" not in refused(push(team), "protected").stderr
    passes(push(team, "HEAD~:main"))
    commit_by_hand(team, {"next.md": "[[x]]\n"})
    commit_by_hand(team, {"next.md": "Lost it.\n"})
    assert "protected" not in refused(push(team), "orphaned").stderr
    commit_by_hand(team, {"next.md": "[[x]] again\n"})
    put(team, "adopted.md", "No concept.\n")
    Vault.init(team.root)
    passes(push(team))


@pytest.mark.parametrize(
    ("files", "options", "code"),
    [
        ({".gitmem.toml": None}, (), "protected"),
        ({".gitmem.toml": "format = ["}, (), "usage"),
        ({".gitmem.toml": "format = 1\n"}, AGENT, "protected"),
        ({"rules/a.md": None, "a.md": RULE}, AGENT, "protected"),
        ({"rules/b.md": "b"}, (*AGENT, "--trailer", "Gitmem-Op: init"), "protected"),
        ({"rules/b.md": "b"}, (*AGENT, "--trailer", "Gitmem-Accepted-By: bot"), "protected"),
        ({"b.md": "---\nsupersedes: rules/a.md\n---\n"}, AGENT, "protected"),
        ({"b.md": "b"}, ("-m", "Supersedes: log.md\nSuperseded-By: b.md"), "immutable"),
        ({"log.md": EPISODE + "More.\n"}, ("--trailer", "Gitmem-Op: session_log"), "immutable"),
    ],
)
def test_ways_around_the_rules_are_refused(team, files, options, code):
    commit_by_hand(team, files, *options)
    refused(push(team), code)


def test_a_merge_is_not_blamed_for_others_changes_but_is_for_its_own(team):
    git(team, "switch", "-c", "side")
    commit_by_hand(team, {"rules/a.md": RULE + "- side\n", "rules/b.md": "b"})
    git(team, "switch", "main")
    commit_by_hand(team, {"rules/a.md": RULE + "- main\n"})
    git(team, "merge", "--no-commit", "side")
    honest = commit_by_hand(team, {}, *AGENT)
    for files in ({"rules/a.md": RULE + "- side\n- main\n- mine\n"}, {"rules/b.md": None, "log.md": None}):
        git(team, "reset", "--hard", honest)
        commit_by_hand(team, files, "--amend", *AGENT)
        refused(push(team), "protected" if "rules/a.md" in files else "immutable")
    passes(push(team, f"{honest}:main"))


def test_a_merge_that_drops_the_servers_changes_is_refused(team):
    git(team, "branch", "stale")
    team.write("new-log", content=EPISODE)
    passes(push(team))
    git(team, "switch", "stale")
    commit_by_hand(team, {"b.md": "b"})
    git(team, "merge", "--no-verify", "--no-edit", "-s", "ours", "main")
    refused(push(team, "stale:main"), "immutable")
    refused(push(team, "+stale~:main"), "immutable")


def test_an_agents_change_waits_on_a_proposal_branch_until_a_person_accepts_it(team):
    git(team, "switch", "-c", "proposals/idea")
    commit_by_hand(team, {"rules/a.md": "by an agent"}, *AGENT)
    passes(push(team, "HEAD", "HEAD:gitmem-proposals/idea"))
    refused(push(team, "HEAD:main"), "protected")
    refused(push(team, "HEAD:another"), "protected")
    git(team, "switch", "main")
    git(team, "merge", "--no-ff", "--no-commit", "proposals/idea")
    commit_by_hand(team, {}, *AGENT, "--trailer", "Gitmem-Accepted-By: bot")
    refused(push(team), "protected")
    commit_by_hand(team, {}, "--amend", "--trailer", "Gitmem-Accepted-By: Test Person")
    passes(push(team, "HEAD", ":proposals/idea"))
    refused(push(team, ":main"), "protected")


def test_every_commit_is_searched_for_secrets_and_the_hint_gets_the_work_through(team, server):
    leak = commit_by_hand(team, {"a.md": f"Keep this.\n{TOKEN}\n"})
    commit_by_hand(team, {"a.md": "Keep this.\n"})
    done = refused(push(team), "secret")
    assert f"commit {leak[:10]}: Line 2 of a.md" in done.stderr
    follow(team, done.stderr, "git reset --soft")
    passes(push(team))
    assert git(server, "show", "main:a.md") == "Keep this." and attempt(server, "cat-file", "-e", leak).returncode


def test_a_secret_in_the_very_first_push_has_a_way_out_too(vault, server):
    commit_by_hand(vault, {"a.md": "a"}, "-m", TOKEN)
    follow(vault, refused(push(vault), "secret").stderr, "git branch")
    passes(push(vault))


def test_secrets_cannot_arrive_by_tag_or_attachment(team):
    git(team, "tag", "-a", "told", "-m", TOKEN)
    refused(push(team, "told"), "secret")
    git(team, "tag", "-a", "plain", "-m", "A release")
    passes(push(team, "plain"))
    commit_by_hand(team, {"files/.env": TOKEN.encode("utf-16")})
    git(team, "tag", "light")
    refused(push(team, "light"), "secret")
    passes(push(team, ":plain"))


def test_in_a_repository_of_code_only_the_vaults_branch_is_judged(vault, server, tmp_path):
    git(tmp_path, "init", "code")
    commit_by_hand(tmp_path / "code", {"log.md": EPISODE, "fixture.txt": TOKEN})
    passes(attempt(tmp_path / "code", "push", server, "main"))
    vault.write("log", content=EPISODE)
    passes(push(vault, "main:gitmem"))
    commit_by_hand(tmp_path / "code", {"log.md": None})
    passes(attempt(tmp_path / "code", "push", server, "main"))
    commit_by_hand(vault, {"log.md": None})
    refused(push(vault, "main:gitmem-proposals/new"), "immutable")


def test_a_forced_push_that_rewrites_an_episodic_note_needs_a_persons_word(team):
    team.write("leak", content=f"{EPISODE}{TOKEN}\n", force=True)
    passes(push(team))
    commit_by_hand(team, {"leak.md": EPISODE}, "--amend")
    done = refused(push(team, "+HEAD"), "immutable")
    assert "restore" not in done.stderr
    follow(team, done.stderr, "git commit --allow-empty")
    passes(push(team, "+HEAD"))


def test_judging_a_refused_merge_leaves_nothing_on_the_server(team, server):
    git(team, "switch", "-c", "side")
    commit_by_hand(team, {"plan.md": f"- plan\n- {TOKEN}\n"})
    git(team, "switch", "main")
    commit_by_hand(team, {"plan.md": "- plan\n- main\n"})
    git(team, "merge", "--no-commit", "side")
    commit_by_hand(team, {"extra.md": "Added in the merge."})
    before = git(server, "count-objects")
    refused(push(team), "secret")
    assert git(server, "count-objects") == before
