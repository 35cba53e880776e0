from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from porter.checker.lazy import lazy


def test_instances_compute_side_by_side_and_once():
    both_inside = Barrier(2, timeout=30)

    class Slow:
        @lazy
        def place(self):
            return both_inside.wait()

    instances = Slow(), Slow()
    with ThreadPoolExecutor(2) as pool:
        places = list(pool.map(lambda one: one.place, instances))
    assert sorted(places) == [0, 1]
    assert [one.place for one in instances] == places
