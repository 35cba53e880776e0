from itertools import permutations

from porter.llm import pairs as pairs_module
from porter.llm.pairs import Pair, Pairs


def test_the_choice_of_examples_does_not_depend_on_the_hash_seed(monkeypatch):
    """The first two tie, but 1/2 + 1/3 + 1/6 falls short of 1 in some orders."""
    shares = {"a": 2, "b": 3, "c": 6}
    others = [f"{name} {'x y z w ' * 9}{name}{n}" for name, count in shares.items() for n in range(count - 1)]
    pairs = [Pair(text, "") for text in ("a b c", "d e f", *others)]
    real, chosen = pairs_module.words, set()
    for order in permutations("abc"):

        class Ordered(set):
            def __and__(self, other, order=order):
                return [word for word in (*order, "d") if word in self and word in other]

        monkeypatch.setattr(pairs_module, "words", lambda text, kind=Ordered: kind(real(text)))
        chosen.add(Pairs(pairs, "hip").nearest("d c b a")[0].original)
    assert chosen == {"a b c"}
