import random
from string import ascii_letters, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.policy.secrets import new_secret, redacted, secrets_in


def filler(length, letters="aB3dE6gH9"):
    return (letters * length)[:length]


KEY_LINE = "-----BEGIN {}PRIVATE" + " KEY-----"
TOKENS = [
    ("a private key", KEY_LINE.format("") + "\n" + filler(64)),
    ("a private key", KEY_LINE.format("OPENSSH ") + "\\n" + filler(64)),
    ("a private key", KEY_LINE.format("RSA ") + "\nProc-Type: 4,ENCRYPTED\n\n" + filler(64)),
    ("an AWS access key", "AK" + "IA" + filler(16, "Q7Z2")),
    ("a GitHub token", "gh" + "p_" + filler(36)),
    ("a GitHub token", "github" + "_pat_" + filler(22) + "_" + filler(59)),
    ("a GitLab token", "gl" + "pat-" + filler(20)),
    ("a Slack token", "xo" + "xb-1234567890-" + filler(24)),
    ("a Slack webhook", "hooks.slack" + ".com/services/T0123ABCD/B0123ABCD/" + filler(24)),
    ("a Stripe key", "sk" + "_live_" + filler(24)),
    ("an Anthropic key", "sk" + "-ant-api03-" + filler(93)),
    ("an OpenAI key", "sk" + "-proj-" + filler(100)),
    ("an OpenAI key", "sk" + "-" + filler(48)),
    ("a Google API key", "AI" + "za" + filler(35)),
    ("an npm token", "np" + "m_" + filler(36)),
    ("a PyPI token", "py" + "pi-Ag" + filler(80)),
    ("a Hugging Face token", "h" + "f_" + filler(34, "aBcD")),
    ("a SendGrid key", "S" + "G." + filler(22) + "." + filler(43)),
    ("an age key", "AGE-SECRET" + "-KEY-1" + filler(58, "Q7Z2")),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_each_format_is_found_in_any_setting_and_encoding(kind, token):
    for setting in ("{}", "key={};", "`{}`", "_{}_", '"{}"', "**{}**", "é{}。"):
        for encoding, newline in (("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-32", "\r")):
            text = f"# Keys\n\n{setting.format(token)}\n".replace("\n", newline)
            assert list(secrets_in(text.encode(encoding))) == [(kind, 3)], setting
    assert redacted(f"<{token}>") == f"<[{kind}]>"


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        "Tokens start with ghp_ or sk-ant-, and keys with AKIA.",
        KEY_LINE.format("RSA ") + "\n...\n-----END RSA PRIVATE" + " KEY-----",
        "-----BEGIN PUBLIC KEY-----\n" + filler(64),
        "risk-" + filler(48),
        "data:image/png;base64," + filler(40) + "AK" + "IA" + filler(16, "Q7Z2") + filler(40),
        KEY_LINE.format("") + "\nPasteYourOwnPrivateKeyHere\n-----END PRIVATE" + " KEY-----\n",
        KEY_LINE.format("EC ") + "\nBase64EncodedKeyGoesInThisPlace\n",
        KEY_LINE.format("") + "\n" + filler(30) + "...\n",
        f"It starts with `{KEY_LINE.format('')}` and is in deploy/staging/keys/current.",
        f"The check for `{KEY_LINE.format('')}` came with commit {filler(40, '3f9a0c')}.",
        "TOKEN=gl" + "pat-your-personal-access-token",
        "gl" + "pat-REPLACE_WITH_REAL_VALUE",
        "xo" + "xb-1234-5678-slack-bot-token",
        "sk" + "_live_InsertTheStripeValueBelow",
        "Merged sk" + "-admin-dashboard-redesign-and-permissions-cleanup-phase-two today.",
        "sk" + "-proj-1234-move-k8s-jobs-to-oauth2-and-drop-html-reports-v2",
    ],
    ids=range(18),
)
def test_talk_of_secrets_is_no_secret(text):
    assert new_secret(None, text.encode()) is None


@pytest.mark.parametrize(
    ("prefix", "extra", "length"),
    [("gl" + "pat-", "-_", 20), ("sk" + "-admin-", "-_", 40), (KEY_LINE.format("") + "\n", "+/", 26)],
)
def test_random_characters_are_not_taken_for_words(prefix, extra, length):
    choices = random.Random(length).choices
    for _ in range(2000):
        assert new_secret(None, (prefix + "".join(choices(ascii_letters + digits + extra, k=length))).encode())


def test_a_key_below_a_placeholder_is_found():
    assert new_secret(None, f"{KEY_LINE.format('')}\nPasteYourOwnPrivateKeyHere\n{filler(64)}".encode())


def test_only_a_secret_that_was_not_there_is_new():
    one, two = (token.encode() for _, token in TOKENS[3:5])
    assert new_secret(one, b"moved down\n" + one) is None
    assert new_secret(one, one + b"\n" + two) == ("a GitHub token", 2)


@given(st.binary(max_size=60), st.sampled_from(TOKENS), st.binary(max_size=60))
def test_a_token_is_found_among_any_bytes(before, token, after):
    assert new_secret(None, b"." + before + b" " + token[1].encode() + b" " + after).kind == token[0]
