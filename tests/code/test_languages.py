"""In each sample, `ONE` stands in the definition that is cited, and `TWO` in its neighbour."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.code.file import CodeFile

SAMPLES = {
    "a.py#Pool.open": "class Pool:\n    async def open(self):\n        ONE\n\n    def shut(self):\n        TWO\n",
    "a.py#open": "def open():\n    pass  # ONE\n    # TWO\n# TWO\n",
    "a.py#LIMIT": "LIMIT: int = ONE\nOTHER = TWO\n",
    "a.py#outer.inner": "def outer():\n    def inner():\n        ONE\n    TWO\n",
    "a.js#open": "export const open = async () => { ONE };\nfunction shut() { TWO }\n",
    "a.js#Pool.open": "Pool.prototype.open = function () { ONE };\nPool.prototype.shut = function () { TWO };\n",
    "a.js#xhr": "getter(req, function xhr() { ONE });\nreq.send = function send() { TWO };\n",
    "a.js#api.open": "const api = {\n  open() { ONE },\n  shut: () => TWO,\n};\n",
    "a.js#Pool.#open": "class Pool {\n  #open() { ONE }\n  shut() { TWO }\n}\n",
    "a.ts#Pool.open": "export class Pool<T> {\n  @log(ONE)\n  open(): T { }\n  @log(TWO)\n  shut() { }\n}\n",
    "a.ts#open": "function open(a: ONE): void;\nfunction open(a: any) { }\ntype Shut = TWO;\n",
    "a.ts#Options": "export interface Options { a: ONE }\nenum Kind { TWO }\n",
    "a.tsx#Page": "const Page = memo(() => <p>ONE</p>);\nconst Foot = () => <p>TWO</p>;\n",
    "a.go#Pool.Open": "package a\nfunc (p *Pool[T]) Open() { ONE() }\nfunc (c Cache) Open() { TWO() }\n",
    "a.go#(*Pool).Open": "package a\nfunc (p *Pool) Open() { ONE() }\nfunc Open() { TWO() }\n",
    "a.go#Limit": "package a\nconst (\n\tLimit = ONE\n\tOther = TWO\n)\n",
    "a.rs#Pool::open": "impl<T> Pool<T> {\n    #[cfg(ONE)]\n    pub fn open(&self) {}\n    fn shut() { TWO }\n}\n",
    "a.rs#Pool": "struct Pool { a: ONE }\nimpl Pool { fn open() { TWO } }\n",
    "a.rs#Pool.fmt": "impl a::Show for &Pool { fn fmt(&self) { ONE } }\nimpl Debug for Cache { fn fmt() { TWO } }\n",
    "A.java#Pool.open": "class Pool {\n  void open() { }\n  void open(int a) { ONE(); }\n  void shut() { TWO(); }\n}\n",
    "A.java#Pool": "class Pool {\n  Pool() { }\n  int a = ONE;\n}\nclass Cache { int a = TWO; }\n",
    "a.c#open": "static char *open(TWO);\n#ifdef X\nstatic char *\nopen(void)\n{\n  return ONE;\n}\n#endif\n",
    "a.c#pool": "typedef struct { int ONE; } pool;\nint shut(pool *p) { TWO; }\n",
    "a.h#LIMIT": "#define LIMIT ONE\n#define OTHER TWO\n",
    "a.cc#Pool::Open": "namespace d {\ntemplate <class T>\nT& Pool<T>::Open() { ONE; }\nPool::~Pool() { TWO; }\n}\n",
    "a.hpp#Pool::operator==": "class API Pool {\n  bool operator==(int) { ONE; }\n  T operator<(int) { TWO; }\n};\n",
    "a.md#Set up": "# Guide\n\n## Set up\n\n### Linux\n\nONE\n\n## Use\n\nTWO\n",
    "a.md#set-up-v2": "## Set up (v2)\n\nONE\n\n## Use\n\nTWO\n",
    "a.yaml#L1-L2": "pool:\n  size: ONE\ncache: TWO\n",
}


def checksum(source, text):
    path, _, anchor = source.partition("#")
    return CodeFile(path, text if isinstance(text, bytes) else text.encode()).cite(anchor).checksum


@pytest.mark.parametrize("source", SAMPLES)
def test_an_anchor_covers_its_own_text_and_not_its_neighbours(source):
    text = SAMPLES[source]
    pinned = checksum(source, text)
    assert checksum(source, text.replace("ONE", "NEW")) != pinned
    assert checksum(source, text.replace("TWO", "NEW")) == pinned
    spaced = text.replace("\n", "  \r\n")
    assert {checksum(source, spaced.encode(codec)) for codec in ("utf-8", "utf-8-sig", "utf-16")} == {pinned}


@pytest.mark.parametrize(
    ("path", "old", "new", "is_same"),
    [
        ("a.py", "f(a,b)\n", "f(\n  a,\n  b,\n)\n", True),
        ("a.py", "x = 'a'\n", 'x = "a"\n', True),
        ("a.py", "x = (a,)\n", "x = (a)\n", False),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n", False),
        ("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n", False),
        ("a.py", "a  # one\n", "a  # two\n", False),
        ("a.sh", "rm a\nb\n", "rm a b\n", False),
        ("a.sh", "rm a \\\n  b\n", "rm a b\n", True),
        ("a.rb", "f(a, b)\n", "f(\n  a,\n  b\n)\n", True),
        ("a.c", "int f() { a; }\n", "int f()\n{\n\ta;\n}\n", True),
        ("a.c", "int f() { a + +b; }\n", "int f() { a ++b; }\n", False),
        ("a.c", "// note\nint a;\n", "// note int a;\n", False),
        ("a.go", "func f() { a(1) }\n", "func f() {\n\ta(\n\t\t1,\n\t)\n}\n", True),
        ("a.yaml", "a:\n  b: 1\n", "a:\n    b:  1\n", True),
        ("a.yaml", "a:\n  b: 1\n", "a:\nb: 1\n", False),
        ("a.yaml", "a:\n  - b\n  - c\n", "a:\n  - b - c\n", False),
        ("a.json", '{"a": [1, 2]}', '{\n "a": [\n  1,\n  2\n ]\n}\n', True),
        ("a.rb", "def f\n  a\nend\n", "def f\n\n    a\nend\n", True),
        ("a.md", "One two\nthree.\n", "One\ntwo three.\n", True),
    ],
)
def test_layout_is_ignored_and_meaning_is_not(path, old, new, is_same):
    assert (checksum(path, old) == checksum(path, new)) is is_same


@settings(max_examples=150)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_half_written_code_raises_nothing_and_every_change_of_a_word_shows(source, data):
    text = SAMPLES[source]
    start = data.draw(st.integers(0, len(text)))
    broken = (
        text[:start]
        + data.draw(st.text("{}()'\"`#/*\\\n é", max_size=4))
        + text[start + data.draw(st.integers(0, 9)) :]
    )
    path, _, anchor = source.partition("#")
    file = CodeFile(path, broken.encode())
    file.cite(anchor), file.nearest(anchor)
    assert "ONE" not in broken or checksum(path, broken) != checksum(path, broken.replace("ONE", "NEW"))
