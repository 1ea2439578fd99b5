"""Score search and recall on sets of questions, beside plain FTS5.

    python tests/bench/ranking.py FILE... [--model NAME_OR_FOLDER]

A file is in SQuAD's format, or has `notes` (path to text) and `questions` (`q`, and the paths of its `answers`), or is
a list of such vaults. For questions that a vault cannot answer, a set whose questions each have their own folder of
notes, as XQuAD's do, loses every other folder. Any other set is asked the questions of another such file.
"""

import argparse
import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from questions import Notes, halved, load, two_words

from gitmem import Vault

TOP = 5
MOST_RECALLED = 200  # questions of each kind in a file, evenly spread
LEAST_FOLDERS = 40  # for a set to be halved
COLUMNS = ["R@1", "R@5", "typo", "short", "short typo", "kept", "silent", "right", "short kept", "short silent"]
LEGEND = """\
R@1, R@5: the share of a question's answers among the first results. typo: R@1 with one slip in the question.
short: R@1 for two words of the question, and with one slip in them.
recall: it gives a right note (kept), gives none for an unrelated question (silent), and the right share of its notes.
"""


def plain_fts5(notes):
    """Whole notes, the Porter stemmer, and the question's words joined by OR."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, text, tokenize=porter)")
    db.executemany("INSERT INTO notes VALUES (?, ?)", notes.items())

    def search(query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\s!-/:-@\[-`{-~]+", query))
        rows = db.execute("SELECT path FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?", (words or '""', TOP))
        return [path for (path,) in rows]

    return search


@contextmanager
def vault_of(texts, model):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        with Vault.init(folder) as vault:
            if model:
                vault.semantic("on", model=model)
            yield vault


def shortened(notes):
    return list(filter(None, (two_words(question, notes.texts) for question in notes.questions)))


def score_search(search, notes, scores):
    def first(query, question):
        return bool(set(search(query)[:1]).intersection(question.answers))

    for question in notes.questions:
        found = search(question.text)
        scores["R@1"].append(bool(set(found[:1]).intersection(question.answers)))
        scores["R@5"].append(len(set(found).intersection(question.answers)) / len(set(question.answers)))
        scores["typo"].append(first(question.misspelt, question))
    for question in shortened(notes):
        scores["short"].append(first(question.text, question))
        scores["short typo"].append(first(question.misspelt, question))


def score_recall(vault, notes, unrelated, scores, most):
    def served(questions):
        for question in questions[:: -(-len(questions) // most) or 1]:
            yield [note.path in question.answers for note in vault.recall(question.text).notes]

    for right in served(notes.questions):
        scores["kept"].append(any(right))
        scores["right"] += right
    scores["silent"] += (not right for right in served(unrelated.questions))
    scores["short kept"] += map(any, served(shortened(notes)))
    scores["short silent"] += (not right for right in served(shortened(unrelated)))


def is_halved(vaults):
    return len({path.partition("/")[0] for path in vaults[0].texts if "/" in path}) >= LEAST_FOLDERS


def score(vaults, other, model):
    """The figures of one file, for plain FTS5 and for gitmem. `other` has questions about something else."""
    plain, ours = defaultdict(list), defaultdict(list)
    for notes in vaults:
        score_search(plain_fts5(notes.texts), notes, plain)
        with vault_of(notes.texts, model) as vault:
            score_search(lambda query: [hit.path for hit in vault.search(query, limit=TOP).results], notes, ours)
            if other and not is_halved(vaults):
                score_recall(vault, notes, other, ours, MOST_RECALLED // len(vaults))
        if is_halved(vaults):
            half, unrelated = halved(notes)
            with vault_of(half.texts, model) as vault:
                score_recall(vault, half, unrelated, ours, MOST_RECALLED)
    return {"plain FTS5": plain, "gitmem": ours}


def score_mixed(sets, model):
    """Each file's questions, put to one vault that holds a different share of the folders of each."""
    texts, questions = {}, []
    for number, (notes,) in enumerate(sets):
        folders = sorted({path.partition("/")[0] for path in notes.texts})[number :: len(sets)]
        texts |= {path: text for path, text in notes.texts.items() if path.partition("/")[0] in folders}
        questions += (each for each in notes.questions if each.answers[0].partition("/")[0] in folders)
    return score([Notes(texts, questions)], None, model)


def show(name, rows):
    for system, scores in rows.items():
        figures = (f"{mean(scores[key]):{len(key) + 3}.3f}" if scores[key] else " " * (len(key) + 3) for key in COLUMNS)
        print(f"{name:12} {system:10}", *figures, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", help="Search by meaning too, with this model.")
    arguments = parser.parse_args()
    sets = {file.stem: load(file) for file in arguments.files}
    whole = [name for name, vaults in sets.items() if not is_halved(vaults)]
    print(LEGEND)
    print(" " * 23, *(f"   {key}" for key in COLUMNS))
    for name, vaults in sets.items():
        other = sets[whole[whole.index(name) - 1]][0] if name in whole and len(whole) > 1 else None
        show(name, score(vaults, other, arguments.model))
    if len(translations := [vaults for name, vaults in sets.items() if name not in whole]) > 1:
        show("mixed", score_mixed(translations, arguments.model))


if __name__ == "__main__":
    main()
