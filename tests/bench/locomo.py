"""Score search on questions about long conversations, beside plain FTS5.

    python tests/bench/locomo.py PATH/locomo.json [--model NAME_OR_FOLDER]

The file is a list of conversations, each with `notes` (path to text) and `questions` (`query`, and the
`relevant` paths), reshaped from LoCoMo (Maharana et al., snap-research/locomo, CC BY-NC 4.0).
Search by meaning is scored too if the `semantic` extra is installed; that may download the model.
"""

import argparse
import json
import re
import sqlite3
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from gitmem import GitmemError, Vault

TOP = 5


def plain_fts5(notes):
    """Whole notes, the Porter stemmer, and the question's words joined by OR."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, text, tokenize=porter)")
    db.executemany("INSERT INTO notes VALUES (?, ?)", notes.items())

    def search(query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = db.execute("SELECT path FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?", (words, TOP))
        return [path for (path,) in rows]

    return search


def searches(notes, folder, model):
    for path, text in notes.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    yield "plain FTS5", plain_fts5(notes)
    with Vault.init(folder) as vault:

        def search(query):
            return [hit.path for hit in vault.search(query, limit=TOP).results]

        yield "gitmem", search
        try:
            vault.semantic("on", model=model)
        except GitmemError as error:
            print(f"Search by meaning is not scored: {error.message}", file=sys.stderr)
        else:
            yield "gitmem, with a model", search


def recall(search, question):
    relevant = set(question["relevant"])
    return len(relevant.intersection(search(question["query"]))) / len(relevant)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    scores = defaultdict(list)
    for conversation in json.loads(arguments.data.read_bytes()):
        with tempfile.TemporaryDirectory() as folder:
            for name, search in searches(conversation["notes"], Path(folder), arguments.model):
                scores[name].append([recall(search, question) for question in conversation["questions"]])
    print(f"{f'mean recall@{TOP}':22} all    by conversation")
    for name, conversations in scores.items():
        overall = mean(score for scored in conversations for score in scored)
        print(f"{name:22} {overall:.3f} ", *(f"{mean(scored):.3f}" for scored in conversations))


if __name__ == "__main__":
    main()
