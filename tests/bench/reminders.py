"""How often the prompt hook brings the right note, and how often a wrong one: python -m tests.bench.reminders"""

import re
import tomllib
from pathlib import Path

from gitmem import Vault
from tests.bench.timing import row, table
from tests.running import commit_by_hand
from tests.support.agent_hooks import Chat
from tests.support.scripts import sealed_folder


def notes_sent(vault, prompts):
    """For each prompt, in a conversation of its own."""
    replies = (Chat("claude-code", vault.root, session_id=None).prompt(prompt) for prompt in prompts)
    return [re.findall(r"^> memory://(\S+)", reply, re.MULTILINE) for reply in replies]


def main():
    given = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
    with sealed_folder() as folder, Vault.init(folder / "vault") as vault:
        commit_by_hand(vault, {f"{name}.md": text for name, text in given["notes"].items()})
        cases = list(zip(given["prompts"].items(), notes_sent(vault, given["prompts"]), strict=True))
    table("Prompts that did not get exactly their notes", "Prompt", "Wanted", "Sent")
    for (prompt, wanted), sent in cases:
        if sent != wanted:
            row(" ".join(prompt.split())[:70], ", ".join(wanted), ", ".join(sent))
    about = [(set(wanted), set(sent)) for (_, wanted), sent in cases if wanted]
    others = [sent for (_, wanted), sent in cases if not wanted]
    print(f"\nGot their note: {sum(wanted <= sent for wanted, sent in about)} of {len(about)}")
    print(f"Got another note: {sum(bool(sent - wanted) for wanted, sent in about)} of {len(about)}")
    print(f"About no note, and got one: {sum(map(bool, others))} of {len(others)}")


if __name__ == "__main__":
    main()
