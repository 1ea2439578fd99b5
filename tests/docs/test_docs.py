import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gitmem import Vault
from gitmem.cli.commands import COMMON, definition_of, names, own_parameters
from gitmem.cli.show import PRINTERS
from gitmem.ops import catalog
from tests.docs import reference
from tests.running import commit_by_hand, git, gitmem

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("hooks/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "Run: python -m tests.docs.reference"


@pytest.mark.parametrize("name", names())
def test_every_command_has_an_example_a_printer_and_a_python_method(name):
    assert name in PRINTERS
    assert any(f"gitmem {name}" in line for line in definition_of(name).examples)
    assert name not in catalog.VERBS or hasattr(
        Vault, "list" if name == "list" else catalog.VERBS[name].partition(":")[2]
    )


def test_the_help_lists_every_command_and_shows_examples(home):
    listed = re.findall(r"^  (\S+)", gitmem(home, "--help").stdout.decode(), re.MULTILINE)
    assert {name.split()[0] for name in names()} <= set(listed)
    assert b"Example:\n    gitmem session log" in gitmem(home, "session", "log", "--help").stdout


def test_the_readmes_first_note_reaches_the_default_vault(home):
    install = blocks(ROOT / "README.md", "sh")[0]
    subprocess.run(install.rpartition(".venv/bin/")[2], shell=True, check=True, capture_output=True)
    assert git(home / ".gitmem", "show", "--format=", "--name-only") == "hello.md"


def test_the_readmes_transcript_is_what_the_commands_print(home):
    def without_ids(text):
        return re.sub(r"\b[0-9a-f]{10}\b", "ID", text.replace(str(home.resolve()), "~").replace(os.sep, "/"))

    git(home, "init", "-q", "shop")
    commit_by_hand(home / "shop", {"src/db.py": "def connect():\n    return open_pool(size=10)\n"})
    (transcript,) = blocks(ROOT / "README.md", "console")
    for line, printed in re.findall(r"(?ms)^\$ ([^\n]*)\n(.*?)(?=^\$ |\Z)", transcript):
        program, *words = shlex.split(line)
        if program == "gitmem":
            assert without_ids(gitmem(home / "shop", *words).stdout.decode()) == without_ids(printed)
        else:
            subprocess.run([program, *words], cwd=home / "shop", check=True)


def test_the_readmes_tour_runs(home):
    tour = "".join(block for block in blocks(ROOT / "README.md", "sh") if not block.startswith("python3 -m venv"))
    done = subprocess.run(["bash", "-e"], input=tour, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "- Rotate the keys" in Vault.open(home / "team").read("deploys").content


def test_the_python_example_runs(home):
    subprocess.run([sys.executable, "-c", *blocks(ROOT / "docs/python.md", "python")], check=True)
    assert git(home / "team-memory", "rev-list", "--count", "HEAD") == "4"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_in_a_page_exist_with_those_flags(page):
    for line in re.findall(r"^gitmem (.*)", "".join(blocks(page, "sh")).replace("\\\n", " "), re.MULTILINE):
        words = shlex.split(
            re.split(r" (?:\||&&|<<?|>) ?", re.sub(r"\"[^\"]*\"?|'[^']*'?", "x", line))[0], comments=True
        )
        name = next(
            (name for at in range(len(words)) for name in (words[at], " ".join(words[at : at + 2])) if name in names()),
            None,
        )
        assert name, line
        parameters = [*own_parameters(name), *COMMON]
        flags = {flag for each in parameters for flag in (each.flag, each.spec.short, f"--no-{each.flag[2:]}")}
        assert {word.partition("=")[0] for word in words if re.match(r"--?[A-Za-z]", word)} <= {*flags, "--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_in_a_page_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
