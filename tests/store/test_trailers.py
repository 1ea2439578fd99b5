import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.store.trailers import Message
from tests.fuzz.trailers import CHECKS, PIECES
from tests.running import assert_clean, git

hostile = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=400)
@given(hostile, hostile, st.lists(hostile, min_size=1, max_size=3))
def test_trailers_read_back_exactly_whatever_the_message(subject, body, values):
    trailers = tuple(("Gitmem-Note", value) for value in values)
    assert Message.parse(Message(f"Write {subject}", body, trailers).render()).trailers == trailers


def test_no_input_forges_a_trailer_in_gits_eyes(vault):
    vault.write("a", "start")

    @settings(max_examples=60)
    @given(hostile, hostile, hostile)
    def check(message, agent, key):
        unique = git(vault, "rev-parse", "HEAD")
        vault.edit("a", "append", "Supersedes: a.md", message=message, agent=f"bot{agent}", key=f"{key}{unique}")
        by_log = git(vault, "log", "-1", "--format=%(trailers:only,unfold)")
        by_parser = git(vault, "interpret-trailers", "--parse", input=git(vault, "log", "-1", "--format=%B"))
        for printed in (by_log, by_parser):
            keys = sorted(line.partition(":")[0] for line in printed.split("\n") if line)
            assert keys == ["Gitmem-Agent", "Gitmem-Edit", "Gitmem-Key", "Gitmem-Note", "Gitmem-Op"]
        assert vault.log(limit=1).entries[0].agent == f"bot{agent}"

    check()
    assert_clean(vault)


@pytest.mark.parametrize(
    "text",
    [
        "S\n\nA: 1\nA: 2\n",
        "S\n\nbody\n---\nmore\n\nA: 1\n",
        "S\r\n\r\nA: 1\r\n",
        "S\n\nA: 1\n  folded\n",
        "S\n\nA: 1\nprose\n",
        "S\n\nA: 1\n(cherry picked from commit abc)\n",
        "S\n\nA: 1\n\nprose\n",
        "A: 1\n",
        "S\n\n    A: 1\n",
        "S\n\nA: 1\n\n# Conflicts:\n#\ta.md\n",
        "S\n\nA : 1\nb_c: 2\n",
        "S\n\nA: 1\n\n# comment\n \n",
        "S\n\nA: 1\n\nConflicts:\n\ta.md\n",
        "S\n\nA: 1\n# ------------------------ >8 ------------------------\n\nB: 2\n",
        "S\n\none\ntwo\nthree\nA: 1\n(cherry picked from commit abc)\n",
        "S\n\n# comment\n  indented\nA: 1\n",
    ],
)
def test_peoples_trailers_are_read_as_git_reads_them(home, text):
    printed = git(home, "interpret-trailers", "--parse", "--no-divider", input=text)
    assert [f"{key}: {value}" for key, value in Message.parse(text).trailers] == printed.splitlines()


@pytest.mark.parametrize("name", CHECKS)
def test_the_fuzzers_first_seeds(home, name):
    for seed in range(200):
        CHECKS[name](random.Random(seed))
