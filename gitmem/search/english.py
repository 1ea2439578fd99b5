"""What the stemmer does not know about English. In a query of another language, none of it applies."""

# Words that say nothing of a question's subject. They are searched when there is nothing else, or in quotes.
FILLER = frozenset(
    """
    a about after again all also am an and any anything are aren't as at be because been before being both but by
    can can't could couldn't did didn't do does doesn't doing don't during each ever for from had hadn't has hasn't
    have haven't having he her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its
    itself just many me might more most much must my myself no nor not of on onto or other our ours ourselves
    shall she should shouldn't so some something such than that the their theirs them themselves then there these
    they they're this those through to too upon us very was wasn't we we'll we're we've were weren't what when where
    whether which while who whom whose why will with won't would wouldn't you you're your yours yourself
    """.split()  # noqa: SIM905
)

# "What kind of cache" and "how does the cache work" are about caches, not kinds or work.
FRAMES = r"(?i)\b(?:what|which) (?:kind|sort|type)s? of\b|^how (?:do|does|did) (?!(?:i|we|you) )(.+) work\??$"

# A question asks "when did we buy it", and the note says "bought".
_IRREGULAR = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    choose/chose/chosen come/came deal/dealt draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten
    fall/fell/fallen feel/felt fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
    get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held
    keep/kept know/knew/known lead/led learn/learnt leave/left lend/lent lose/lost make/made mean/meant meet/met
    pay/paid rebuild/rebuilt rewrite/rewrote/rewritten ride/rode/ridden run/ran say/said see/saw/seen seek/sought
    sell/sold send/sent shoot/shot show/shown sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent
    stand/stood steal/stole/stolen stick/stuck swim/swam/swum take/took/taken teach/taught tell/told think/thought
    throw/threw/thrown understand/understood wake/woke/woken wear/wore/worn win/won write/wrote/written
    child/children person/people man/men woman/women foot/feet tooth/teeth mouse/mice index/indices
    analysis/analyses criterion/criteria matrix/matrices
"""
_FORMS = {word: forms.split("/") for forms in _IRREGULAR.split() for word in forms.split("/")}


def forms(word: str) -> list[str]:
    """The irregular forms of a lower-case word, itself among them; none for a regular word."""
    return _FORMS.get(word, [])
