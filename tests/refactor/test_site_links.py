"""Links as site generators write them follow a move and a renamed heading."""

import pytest

from tests.running import commit_by_hand

QUOTED = '`{{< ref "kiln.md" >}}` {{</* ref "kiln.md" */>}} <!-- {% link posts/kiln.md %} -->\n'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('[a]({{< ref "kiln.md#cone-six" >}})', '[a]({{< ref "big oven.md#glaze" >}})'),
        ('[a]({{% relref path="/posts/kiln" %}})', '[a]({{% relref path="/old/2020/big oven" %}})'),
        ('[a]: {{< relref "../posts/kiln.md" >}}', '[a]: {{< relref "../old/2020/big oven.md" >}}'),
        ('{{< ref "posts/kiln.md" >}}', '{{< ref "old/2020/big oven.md" >}}'),
        ("[a]({% link posts/kiln.md %})", "[a]({% link old/2020/big oven.md %})"),
        ("[a]({% post_url kiln %})", "[a]({% post_url big oven %})"),
        ("[a](@/posts/kiln.md#cone-six)", "[a](@/old/2020/big%20oven.md#glaze)"),
        ("[a](/posts/kiln/)", "[a](/old/2020/big%20oven/)"),
        ("![a](/img/pot.png)", "![a](/pictures/pot.png)"),
        ('{{< figure alt="A pot" src="/img/pot.png" >}}', '{{< figure alt="A pot" src="/pictures/pot.png" >}}'),
    ],
)
def test_a_link_follows_in_its_own_form(vault, old, new):
    files = {
        "content/posts/kiln.md": "## Cone six\n",
        "static/img/pot.png": "x",
        "content/docs/a.md": f"{QUOTED}\n{old}\n",
    }
    commit_by_hand(vault, {f"site/{path}": text for path, text in files.items()})
    assert vault.check().findings == []
    vault.apply(
        [
            {"op": "move", "note": "kiln", "to": "site/content/old/2020/big oven"},
            {"op": "move", "note": "site/static/img", "to": "site/static/pictures"},
            {"op": "edit", "note": "big oven#Cone six", "operation": "rename_section", "content": "Glaze"},
        ]
    )
    assert vault.read("a").content == f"{QUOTED}\n{new}\n"


@pytest.mark.parametrize(
    "head", ["url: /2020/posts/kiln/", "aliases: [2020/posts/kiln]", "redirect_from: /2020/posts/kiln"]
)
def test_a_link_to_the_address_in_a_notes_frontmatter_leads_there_and_stays_in_a_move(vault, head):
    link = "[a](/2020/posts/kiln/)\n"
    commit_by_hand(vault, {"x/2020/posts/kiln.md": f"---\n{head}\n---\n", "a.md": link})
    vault.move("x/2020/posts/kiln", "oven")
    assert (vault.read("a").content, vault.check().findings) == (link, [])


def test_a_date_as_logseq_writes_it_leads_to_that_days_journal(vault):
    days = {"journals/2021_06_01.md": "- a\n", "journals/2021_12_12.md": "- b\n", "journals/2021_01_23.md": "- c\n"}
    commit_by_hand(vault, days | {"a.md": "[[Jun 1st, 2021]] [[Dec 12th, 2021]] [[Jan 23rd, 2021]]\n"})
    assert vault.check().findings == []


def test_a_logseq_page_in_a_namespace_has_that_title_and_its_links_follow_a_move(vault):
    commit_by_hand(vault, {"pages/Shed___Tools.md": "- saw\n", "a.md": "[[Shed/Tools]]\n"})
    assert vault.read("Shed/Tools").title == "Shed/Tools"
    vault.move("pages/Shed___Tools", "pages/Shed___Kit")
    assert vault.read("a").content == "[[Shed/Kit]]\n"
