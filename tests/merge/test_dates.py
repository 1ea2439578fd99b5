import pytest

from gitmem.merge import merge


def both_ways(template, earlier, later):
    base, first, second = (template.format(value).encode() for value in ("2020-01-01", earlier, later))
    return [merge(base, first, second), merge(base, second, first)], second


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Monday, September 7th 2026, 11:05:00 am", "Monday, September 7th 2026, 1:05:00 pm"),
        ("Wednesday 30th September 2026 09:00:00", "Friday 2nd October 2026 08:00:00"),
        ("September 30, 2026 3:04 PM", "October 2, 2026 9:00 AM"),
        ("Wed, 30 Sep 2026 23:00:00 +0200", "Wed, 30 Sep 2026 22:00:00 GMT"),
        ("2026-09-30 9:00", "2026-09-30 10:00"),
        ("2026-09-30T23:00:00+02:00", "2026-09-30T22:00:00.000Z"),
        ("2026-01-12 10:00:00 -0500", "2026-02-01 10:00:00 -0500"),
        ("2026.9.30", "2026.10.2"),
        ("2026年9月30日 08:00", "2026年10月2日 07:00"),
        ("202609301030", "202610020900"),
        ("20260930", "20261002"),
        ("1790000000", "1790000001000"),
        ("30.09.2026 10:00", "02.10.2026 09:00"),
        ("09/30/2026", "10/02/2026"),
        ("05/01/2026", "05/02/2026"),
        ("[[2026-09-30]]", "[[2026-10-02]]"),
        ("'[[Sep 30th, 2026]]'", "'[[Oct 2nd, 2026]]'"),
    ],
)
def test_the_later_date_wins_however_it_is_written(earlier, later):
    results, expected = both_ways("---\nmodified: {}\n---\nText\n", earlier, later)
    assert [(merged.clean, merged.render()) for merged in results] == [(True, expected)] * 2


@pytest.mark.parametrize(
    "template",
    [
        *(f"---\n{key}: {{}}\n---\n" for key in ("date modified", "modification date", "last_modified_at")),
        *(f"---\n{key}: {{}}\n---\n" for key in ("Last edited time", "modDatetime", "updatedDate", "revision_date")),
        "---\nlast_update:\n  date: {}\n---\n",
        "+++\ntitle = 'Plan'\nlastmod = {}\n+++\nText\n",
        '{{\n  "title": "Plan",\n  "lastmod": "{}"\n}}\nText\n',
        "title:: Plan\nupdated-at:: {}\n\n- item\n",
    ],
)
def test_the_later_date_wins_wherever_tools_keep_it(template):
    results, expected = both_ways(template, "2026-09-30", "2026-10-02")
    assert [(merged.clean, merged.render()) for merged in results] == [(True, expected)] * 2


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("---\nmodified: {}\n---\n", "01/05/2026", "02/03/2026"),
        ("---\nreviewed: {}\n---\n", "May", "June"),
        ("---\nupdated: {}\n---\n", "3", "4"),
        ("---\ncreated: {}\n---\n", "2026-09-30", "2026-10-02"),
        ("due:: {}\n", "2026-09-30", "2026-10-02"),
        ("+++\ndate = {}\n+++\n", "2026-09-30", "2026-10-02"),
    ],
)
def test_values_that_are_not_clearly_modification_dates_conflict(template, first, second):
    assert not any(merged.clean for merged in both_ways(template, first, second)[0])
