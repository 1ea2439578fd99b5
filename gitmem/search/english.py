"""What the stemmer does not know about English. In a query of another language, none of it applies."""

from functools import cache

from gitmem.index.languages import ENGLISH, stem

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

# The everyday words of requests and notes. A small vault cannot show that they are common, since it lacks most words.
_GENERAL = """
    able actually add already always another anyone around ask away back bad best better big bit call change check come
    could current day different done down else enough even every everything example explain far few figure find first
    fix full get give go going good got great happen help idea instead keep kind know last later least less let like
    little long look lot made make maybe mean month need never new next nothing now off often ok okay old once one only
    out over own part people per place please possible put quite rather ready really right same say see seem set show
    since small someone soon start still stuff sure take tell thank thanks thing think three time today together try
    two under until up update use used usually via want way week well went within without work write wrong year yes yet
"""


@cache
def general_terms() -> frozenset[str]:
    return frozenset(stem(word, ENGLISH) for word in _GENERAL.split())


def forms(word: str) -> list[str]:
    """The irregular forms of a lower-case word, itself among them; none for a regular word."""
    return _FORMS.get(word, [])
