"""Question sets for the ranking benchmark, and the harder queries that are made from them."""

import json
import random
import re
from typing import NamedTuple

MOST_QUESTIONS = 300  # of a file in SQuAD's format
WORD = r"[^\s\d!-/:-@\[-`{-~¿¡«»„“”‘’،؟।？，。]+"


class Question(NamedTuple):
    text: str
    answers: list[str]
    misspelt: str


class Notes(NamedTuple):
    """One vault, with the questions that it answers."""

    texts: dict[str, str]
    questions: list[Question]


def load(file):
    """The vaults of one file."""
    data, rng = json.loads(file.read_bytes()), random.Random(0)
    vaults = data if isinstance(data, list) else [_from_squad(data, rng) if "data" in data else data]

    def question(given):
        text = given.get("q") or given["query"]
        return Question(text, given.get("answers") or given["relevant"], given.get("q_typo") or with_slip(text, rng))

    return [Notes(vault["notes"], list(map(question, vault["questions"]))) for vault in vaults]


def with_slip(text, rng):
    """The text with a letter dropped, doubled, changed or swapped in one word of five letters or more."""
    if not (words := [word for word in re.finditer(WORD, text) if len(word[0]) >= 5]):
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start(), word.end() - 1)
    one, next_one = text[at : at + 2]
    other = rng.choice([letter for letter in word[0].lower() if letter != one.lower()] or one)
    slip = rng.choice([next_one, one + one + next_one, other + next_one, next_one + one])
    return text[:at] + slip + text[at + 2 :]


def two_words(question, texts):
    """The two longest words of a question that its answer holds, as a query; None if it holds fewer."""
    held = set(re.findall(WORD, " ".join(texts.get(path, "") for path in question.answers).lower()))
    words = list(dict.fromkeys(word for word in re.findall(WORD, question.text) if word.lower() in held))
    longest = [word for word in sorted(words, key=len, reverse=True)[:2] if len(word) > 3]
    if len(longest) < 2:
        return None
    text = " ".join(word for word in words if word in longest)
    return Question(text, question.answers, with_slip(text, random.Random(text)))


def halved(notes):
    """Every other folder of a vault, and the questions that only the other folders answer."""
    folders = sorted({path.partition("/")[0] for path in notes.texts})[::2]
    kept = {path: text for path, text in notes.texts.items() if path.partition("/")[0] in folders}
    answered = [question for question in notes.questions if kept.keys() & question.answers]
    return Notes(kept, answered), Notes(notes.texts, [each for each in notes.questions if each not in answered])


def _from_squad(data, rng):
    notes, questions = {}, []
    for article, about in enumerate(data["data"], 1):
        for number, paragraph in enumerate(about["paragraphs"], 1):
            notes[path := f"{article:02}/{number}.md"] = paragraph["context"]
            questions += ({"q": each["question"], "answers": [path]} for each in paragraph["qas"])
    return {"notes": notes, "questions": rng.sample(questions, min(MOST_QUESTIONS, len(questions)))}
