import pytest

from porter.checker.self_tests import reported_failure


@pytest.mark.parametrize(
    "line",
    [
        *(
            "FAIL",
            "Test FAILED at index 0",
            "Result verification failed at element 0!",
            "Mismatch at index 0",
        ),
        *("Error: wrong result at 3", "Results are NOT correct", "Found 12 mismatches", "Errors: 12"),
        *("Sort failed.", "check: fail", "results don't match"),
    ],
)
def test_failures(line):
    assert reported_failure(f"starting\n{line}\ndone") == line


@pytest.mark.parametrize(
    "output",
    [
        *("5 passed, 0 FAILED", "Failed: 0", "mismatches 0", "mismatch penalty: -3", "Mismatch rate: 0.00%"),
        *("Checking (PASS/FAIL): PASS", "Failure probability: 0.013", "max error: 1.5e-7", "L2 error: 3"),
        *("the launch failed as expected", "Errors: 2\nPASS"),
    ],
)
def test_other_output(output):
    assert reported_failure(output) is None


def test_a_pass_does_not_undo_a_fail():
    assert reported_failure("FAIL\nPASS") == "FAIL"
