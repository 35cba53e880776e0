from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from porter.errors import PorterError
from porter.frontends.code import Code
from porter.frontends.tokens import mask, tokens
from porter.source import Source

PIECES = [*b"""/* */ // " ' \\ R"( )" R"x( )x" u8 1'0 a # \xef\xbb\xbf \x95\\ \xe9 \x83\x5c""".split()]
TEXTS = st.lists(st.sampled_from([*PIECES, b" ", b"\n", b"\r\n", b"\r", b"\\\n"]), max_size=30).map(b"".join)


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(TEXTS | st.binary(max_size=60))
def test_tokens_reproduce_any_input(content):
    try:
        source = Source(Path("a.cu"), content)
        pieces = [source.text[start:end] for _, start, end in tokens(source)]
    except PorterError:
        return
    expected = content.decode(source.converted_from).encode() if source.converted_from else content
    assert "".join(pieces).encode("latin-1") == expected
    assert all(pieces)
    assert len(mask(source).text) == len(expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a /* b */ c // d \\\n e \n f", "a c f"),
        ('a "b \\" c" d \'"\' e', "a d e"),
        ('a R"x(b )" c)x" d u8R"(\n e)" f', "a R d u8R f"),
        ('BAR"(" a ")"', "BAR a"),
        ("1'000'000 a 0xFF'FF b", "1 000 a 0xFF FF b"),
        ("case'a': b u8'c' d", "case b u8 d"),
        ("#error don't /* \n a \n#if 0\n it's \"b\n#endif\n c", "error don a if 0 it endif c"),
        ("cuda\\\nFree x \\\n y", "cudaFree x y"),
    ],
)
def test_words_are_those_outside_comments_and_literals(text, words):
    assert Code(Source(Path("a.cu"), text.encode())).words == set(words.split())
