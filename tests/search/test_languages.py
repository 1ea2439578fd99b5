"""Word forms, spellings and slips, in many languages."""

import pytest

# Each note, and the queries that find it alone in a vault that holds them all.
NOTES = {
    "Мы обновили рабочую станцию.": ["рабочая станция", "станциями"],
    "Die Höhe der Brücke ist mäßig.": ["Hoehe", "Bruecke", "Brücken", "mässig"],
    "Der Kuehlschrank steht draussen.": ["Kühlschrank", "draußen"],
    "Die Rechnung für die Heizungswartung ist da.": ["Wartung", "Rechnungen"],
    "Sunucuları İstanbul'daki binaya taşıdık.": ["sunucu", "istanbul", "ISTANBUL", "bina"],
    "وضعنا المفاتيح في السيّارة": ["سيارة", "بالسيارة", "مفاتيح"],
    "Les chevaux sont dans l'écurie.": ["cheval", "ecuries"],
    "Las canciones están en la carpeta azul.": ["canción", "carpetas"],
    "Οι δρόμοι της πόλης είναι κλειστοί.": ["δρόμος", "ΔΡΟΜΟΙ"],
    "लड़कियों ने किताबें पढ़ीं": ["किताब", "लडकी"],
    "The furnace inspection is in June.": ["inspections", "ｆｕｒｎａｃｅ"],
}


def test_a_vault_that_mixes_languages_finds_the_forms_of_each(put, found):
    put({f"{number}.md": text for number, text in enumerate(NOTES)})
    expected = {query: [f"{number}.md"] for number, queries in enumerate(NOTES.values()) for query in queries}
    assert {query: found(query) for query in expected} == expected


@pytest.mark.parametrize("slip", ["furnsce", "furnce", "furnnace", "furance", "ufrnace", "furnacr"])
def test_a_slip_is_corrected_and_the_result_says_so(vault, put, slip):
    put({"a.md": "The furnace inspection is in June.", "b.md": "Tea is at four."})
    result = vault.search(f"the {slip}")
    assert ([hit.path for hit in result.results], result.corrected) == (["a.md"], "the furnace")


def test_of_two_corrections_the_one_that_fits_the_rest_of_the_query_wins(vault, put):
    put({"a.md": "The patents expired.", **{f"{n}.md": "The patients waited." for n in range(3)}})
    assert vault.search("pateents expired").corrected == "patents expired"
    assert vault.search("pateents").corrected == "patients"


def test_held_words_identifiers_and_phrases_are_never_corrected(vault, put, found):
    put({"a.md": "Call fetchOrder or load_cart with the furnace. See RFC-1234.", "b.md": "A furnice.", "c.md": "Call."})
    for query in ("fetchOrdr", "load_crat", "RFC-1235", '"the furnase"', "`furnase`", "FURNASE", "zebra"):
        assert (found(query), vault.search(query).corrected) == ([], None)
    assert found("furnice") == ["b.md"]
    assert found("call fetchOrdr") == ["a.md", "c.md"]


def test_a_word_leaves_the_vocabulary_with_its_last_note(vault, put):
    put({"a.md": "A furnice.", "b.md": "A furnace."})
    assert vault.search("furnice").corrected is None
    put({"a.md": "Mended."})
    assert vault.search("furnice").corrected == "furnace"
