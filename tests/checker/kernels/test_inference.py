from pathlib import Path

import numpy as np
import pytest

from porter.checker import Options, kernels
from porter.checker.kernels import cases, wording
from porter.program import Program, Unit
from porter.verdict import CheckResult, Side

SOURCE = Path(__file__).with_name("assorted.cu")


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    program = Program("assorted", SOURCE.parent, (Unit(SOURCE, "cuda"),))
    found = kernels.plan(program, spec=None, options=Options(), scratch=tmp_path_factory.mktemp("plans"))
    return {plan.kernel: plan for plan in found}


def case_of(plan):
    assert plan.obstacle is None
    return cases.read(plan.trials[0].files[cases.FILE_NAME])


def data_of(plan, name, dtype):
    return np.frombuffer(next(item.data for item in case_of(plan).items if item.name == name), dtype)


@pytest.mark.parametrize(
    ("kernel", "grid", "block", "sizes"),
    [
        ("saxpy", (4, 1, 1), (256, 1, 1), [4, 4, 4000, 4000]),
        ("product", (3, 3, 1), (16, 16, 1), [4 * 37 * 43, 4 * 43 * 29, 4 * 37 * 29, 4, 4, 4]),
        ("transpose", (4, 4, 1), (16, 16, 1), [4 * 64 * 64, 4 * 64 * 64, 4]),
        ("ops::total", (4, 1, 1), (256, 1, 1), [4000, 4, 8]),
        ("ramp", (1, 1, 1), (48, 1, 1), [4 * 48]),
        ("gather", (3, 1, 1), (256, 1, 1), [10000, 20000, 10000, 4]),
        ("count_blocks", (4, 1, 1), (256, 1, 1), [4000, 4, 4]),
        ("fill<24>", (1, 1, 1), (24, 1, 1), [4 * 24]),
        ("drift", (4, 1, 1), (256, 1, 1), [12000, 8, 4]),
        ("row_sums", (67, 1, 1), (32, 1, 1), [4 * 67 * 45, 4 * 67, 4, 4]),
        ("logarithms", (20, 1, 1), (256, 1, 1), [20000, 20000]),
        ("wide_copy", (4, 1, 1), (256, 1, 1), [4000, 4000, 4]),
        ("tally", (1, 1, 1), (1, 1, 1), [0]),
    ],
)
def test_the_launch_covers_the_work_and_the_buffers_fit_it_exactly(plans, kernel, grid, block, sizes):
    case = case_of(plans[kernel])
    assert (case.grid, case.block, [len(item.data) for item in case.items]) == (grid, block, sizes)
    assert plans[kernel].warnings == (wording.HOST_LAUNCHES,) * (kernel == "row_sums")


def test_a_type_parameter_takes_the_first_type_that_compiles(plans):
    assert case_of(plans["ops::total"]).expression == "ops::total<float>"
    assert case_of(plans["parity"]).expression == "parity<int>"


def test_values_suit_their_use(plans):
    indices = data_of(plans["gather"], "index", np.int32)
    assert indices.min() >= 0 and 4900 < indices.max() < 5000
    assert data_of(plans["logarithms"], "x", np.float32).min() > 0
    assert data_of(plans["saxpy"], "x", np.float32).min() < 0
    assert data_of(plans["ops::total"], "out", np.float32).tolist() == [0]
    assert len(set(data_of(plans["blur"], "taps", np.float32))) == 5


def test_a_loop_over_the_grid_takes_several_turns_where_each_thread_has_its_own_result(plans):
    assert case_of(plans["partial_sums"]).grid == (3, 1, 1)
    assert [len(data_of(plans["partial_sums"], name, np.float32)) for name in ("in", "sums")] == [5000, 768]


def test_offsets_steps_and_pitches_leave_gaps_if_the_original_can_take_them(plans):
    assert plans["pick"].assumptions[0] == "n = 1000, incx = 2, offset = 3, relu = 1"
    assert plans["pack"].assumptions[0] == "width = 67, height = 45, pitch = 71"
    assert plans["rebase"].assumptions[0] == "base = 0"


def test_a_guessed_flag_is_said_to_be_tried_with_one_value(plans):
    (warning,) = plans["pick"].warnings
    assert "`relu` is a guess, tried with one value only" in warning


def test_an_instantiation_that_is_not_checked_makes_the_verdict_partial(plans):
    assert [name for name in plans if name.startswith("fill")] == ["fill", "fill<24>"]
    assert plans["fill"].warnings[0].startswith("fill<Chosen>, which the file also uses, is not checked")
    ran = Side("emulator", "cpu", None, 0, launches=1)
    merged = kernels.merge([plans["fill"]], {"fill": CheckResult("match", ran, ran)})
    assert merged.partial == "some instantiations of a template"


def test_every_guess_is_said(plans):
    assert plans["saxpy"].assumptions == (
        "n = 1000, a = 0.875",
        "grid 4, block 256",
        "`x`: 1000 elements, random values from -2.0 to 2.0",
        "`y`: 1000 elements, random values from -2.0 to 2.0",
    )


def test_output_that_is_written_in_part_is_said_to_be(plans):
    assert plans["blur"].warnings == ("it writes only 996 of the 998 elements of `out`",)
    assert "only part of its output" in plans["unguarded"].warnings[0]
    ran = Side("emulator", "cpu", None, 0, launches=1)
    merged = kernels.merge([plans["unguarded"]], {"unguarded": CheckResult("match", ran, ran)})
    assert merged.partial == "a few blocks of an unknown grid"


@pytest.mark.parametrize(
    ("kernel", "cause", "detail"),
    [
        ("idle", "the original writes nothing", "grid 1 and block 1"),
        ("never_finite", "the original computes no number", "`range`"),
        ("looks_back", "the original goes out of bounds", "before the start of `in`"),
        ("unspecified", "the kernel needs a launch spec", "`template`, for Depth"),
        ("untyped", "the kernel needs a launch spec", "`out` holds: give its `type`"),
        ("indirect", "the kernel needs a program", "`rows` holds pointers"),
        ("twice", "the kernel needs a program", "several kernels have its name"),
    ],
)
def test_what_can_not_be_inferred_is_asked_for(plans, kernel, cause, detail):
    assert plans[kernel].trials == ()
    assert plans[kernel].obstacle[0] == cause
    assert detail in plans[kernel].obstacle[1]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("int main() { return 0; }", True),
        ("#define ENTRY main\nauto ENTRY() -> int { return 0; }", True),
        (
            "/*\nint main() {}\n*/\n#ifdef TEST\nint main() {}\n#endif\nnamespace tools { void main() {} }",
            False,
        ),
    ],
)
def test_main_is_what_the_compiler_would_see(make_program, source, expected):
    assert kernels.has_main(make_program(source)) is expected


def test_a_guessed_range_fits_every_field_of_a_struct(plans):
    assert any("`items`" in line and "from 0 to 127" in line for line in plans["weigh"].assumptions)
