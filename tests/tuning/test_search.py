"""The choice of a winner, with made-up times for variants that all match."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from porter.checker.options import Trial
from porter.tuning.bench import Workload
from porter.tuning.search import Search
from porter.tuning.variants import PLAIN, Launch, Rewrite

WIDE = PLAIN.with_launch("k", Launch((64, 1, 1)))
REWRITTEN = replace(WIDE, rewrite=Rewrite("a model", 1, ("k",), ()))


@pytest.mark.parametrize(("seconds", "winner"), [(2, WIDE), (1, REWRITTEN)])
def test_a_models_code_must_beat_what_the_search_gave_it(seconds, winner):
    times = {PLAIN: 4, WIDE: 2, REWRITTEN: 1}
    bench = SimpleNamespace(say=str, check=lambda *_: None, time=lambda one, *_: times[one])
    search = Search(bench, Workload("n = 1", {"k": Trial()}), 10)
    for variant in (WIDE, REWRITTEN):
        search.screen([[variant]], ["k"])
    times[REWRITTEN] = seconds  # its quick runs may have been lucky
    assert search.confirm([], {}, 15).variant == winner
