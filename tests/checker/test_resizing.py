"""Other sizes, with nothing run."""

from porter.checker import resizing


def test_a_near_size_is_odd_first_and_lies_on_the_factor_s_side():
    assert resizing.near(1000, 1.5) == [1501, 1488, 2000]
    assert resizing.near(1000, 0.6) == [601, 592, 500]
    assert (resizing.near(0, 1.2)[0], resizing.near(5, 0.87), resizing.near(1, 0.6)) == (1, [3, 2], [])


def test_numbers_are_found_behind_flags_too():
    words = ["a1.txt", "-n30", "0.5", "--size=7", "0"]
    first, second, third = resizing.numeric_arguments(words)
    assert (first.value, second.value, third.value) == (30, 7, 0)
    assert second.replaced(words, 9) == ("a1.txt", "-n30", "0.5", "--size=9", "0")


def test_a_far_size_allows_for_how_fast_the_buffers_grow():
    assert resizing.far_factor(10, [40], 20, [80]) == 64
    assert round(resizing.far_factor(10, [400], 20, [1600])) == 8
    assert resizing.far_factor(10, [1 << 20], 20, [1 << 21]) is None
    assert resizing.far_factor(10, [40], 20, [40]) is None
