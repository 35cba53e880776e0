import numpy as np
import pytest

from porter.api import specs
from porter.checker import Options, kernels
from porter.checker.kernels import cases, expressions, spec
from porter.errors import PorterError

SHIFT = """
__constant__ int bias[2];
__global__ void shift(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i - 1] + bias[1];
}
"""
HEAD = "version = 1\n[kernels.shift]\n"
INPUT = 'arguments.in = { shape = ["n + 1"], offset = 1, range = [1, 2] }\n'


@pytest.fixture
def load(tmp_path):
    def run(content):
        path = tmp_path / "launch.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return spec.load(path)

    return run


@pytest.fixture
def plan(load, make_program, tmp_path):
    def run(text, **options):
        program = make_program(SHIFT)
        return kernels.plan(program, spec=load(HEAD + text), options=Options(**options), scratch=tmp_path)[0]

    return run


def case_of(trial):
    return cases.read(trial.files[cases.FILE_NAME])


@pytest.mark.parametrize(
    ("text", "value"),
    [("ceil_div(n, 256)", 4), ("(n + 7) / 8 * 2", 250), ("-7 / 2", -3), ("min(n, 1 << 4) % 5", 1)],
)
def test_expressions_follow_c(text, value):
    assert expressions.evaluate(text, {"n": 1000}) == value


@pytest.mark.parametrize(
    "text", ["n ** 2", "n.real", "abs(n)", "1.5", "m", "1 / 0", "1 << 99", "(", "-" * 5000]
)
def test_other_expressions_are_refused(text):
    with pytest.raises(ValueError):
        expressions.evaluate(text, {"n": 1000})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[kernels.shift]", "version: it is missing"),
        ("version = 2", "version: this porter can't read version 2"),
        ("version = 1", "kernels: name at least one"),
        ("version = 1\n[kernel.shift]", "kernel: there is no such key; did you mean `kernels`"),
        (HEAD + "grid = [", "not valid TOML"),
        (HEAD + "gird = 1", "kernels.shift.gird: there is no such key; did you mean `grid`"),
        (HEAD + "grid = [1, 1, 1, 1]", "shift.grid: expected at most 3"),
        (HEAD + "block = 0", "shift.block: expected a whole number"),
        (HEAD + "block = 'n +'", "shift.block: `n +` is not an expression"),
        (HEAD + "template = ['int>; int x']", "shift.template: expected C++ types"),
        (HEAD + "sizes.n = 1.5", "sizes.n: expected a whole number"),
        (HEAD + "sizes.n = { value = 10, multiple_of = 4 }", "sizes.n.value: 10 goes against"),
        (HEAD + "tolerance.float32 = nan", "tolerance.float32: expected a number"),
        (HEAD + "tolerance.integers = 0.5", "tolerance.integers: there is no such float type"),
        (HEAD + "arguments = 3", "shift.arguments: expected a table"),
        (HEAD + "arguments.in.type = 'float'", "in.type: expected one of float16"),
        (HEAD + "arguments.in.range = [0, inf]", "in.range: expected two finite bounds"),
        (HEAD + "arguments.in = { value = 1, range = [0, 1] }", "in.range: give only one"),
        (HEAD + "arguments.in.special_values = ['big']", "in.special_values: expected one of zero"),
        (HEAD + "arguments.in.file = 'absent.npy'", "absent.npy: No such file"),
        (HEAD + "arguments.in.file = 'objects.npy'", "objects.npy is not a .npy file of plain values"),
        (HEAD + "arguments.in.file = 'short.npy'", "short.npy is not a .npy file of plain values"),
        (b"version = 1 # \xe9", "not UTF-8"),
    ],
)
def test_a_damaged_spec_names_the_field(load, tmp_path, text, message):
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    np.save(tmp_path / "short.npy", np.zeros(100))
    (tmp_path / "short.npy").write_bytes((tmp_path / "short.npy").read_bytes()[:-8])
    with pytest.raises(PorterError) as raised:
        load(text)
    assert "launch.toml" in str(raised.value) and message in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_is_read(load, encoding):
    assert load((HEAD + "block = 64\n").replace("\n", "\r\n").encode(encoding)).kernels["shift"].block == (
        64,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arguments.inn = 1", "arguments.inn: there is no such parameter; did you mean `in`"),
        ("arguments.in.type = 'float64'", "in.type: the kernel takes float32 here, not float64"),
        ("arguments.in.direction = 'out'", "in.direction: the kernel takes it as const"),
        ("arguments.n = 2.5", "arguments.n: expected a whole number"),
        ("variables.bias = [1, 2, 3]", "variables.bias: expected 1 or 2 values"),
        ("grid = 'm'", "shift.grid: `m` is neither a size nor"),
        ("block = [64, 64]", "shift.block: a block has at most 1024 threads"),
    ],
)
def test_a_spec_that_contradicts_the_kernel_names_the_field(plan, text, message):
    with pytest.raises(PorterError) as raised:
        plan(text)
    assert message in str(raised.value)


def test_a_spec_is_followed(plan, tmp_path):
    values = np.asfortranarray(np.arange(12, dtype=">f4").reshape(3, 4))
    np.save(tmp_path / "in.npy", values)
    planned = plan(
        "grid = 'ceil_div(n, 4)'\nblock = 4\ntolerance.float32 = 0.25\nvariables.bias = [5, 'n']\n"
        "[kernels.shift.arguments]\nn = 11\nin = { file = 'in.npy', offset = 1 }\n"
        "out = { shape = 'n', direction = 'out' }"
    )
    case = case_of(planned.trials[0])
    assert (case.grid, case.block, case.items[0].offset) == ((3, 1, 1), (4, 1, 1), 4)
    assert np.frombuffer(case.items[0].data, "<f4").tolist() == list(range(12))
    assert np.frombuffer(case.items[3].data, "<i4").tolist() == [5, 11]
    assert (planned.trials[0].tolerance, planned.assumptions, planned.warnings) == ({"float32": 0.25}, (), ())


@pytest.mark.parametrize(
    ("text", "cause", "detail"),
    [
        ("grid = 3\narguments.out = { shape = 'n', direction = 'out' }", "only part", "768 of the 1000"),
        ("grid = 4\narguments.out.shape = 'n - 1'", "out of bounds", "`out` has 999 elements"),
        ("arguments.out.direction = 'in'", "does not fit", "writes to `out`"),
    ],
)
def test_a_launch_that_belies_its_spec_is_not_checked(plan, text, cause, detail):
    planned = plan("sizes.n = 1000\n" + INPUT + text)
    assert planned.trials == () and cause in planned.obstacle[0] and detail in planned.obstacle[1]


def test_hard_inputs_stay_within_what_the_spec_allows(plan):
    planned = plan(
        "block = 64\nsizes.n = { value = 100, min = 2 }\nvariables.bias = 1\n"
        + INPUT.replace(" }", ", special_values = ['nan'] }"),
        thorough=True,
    )
    trials = {one.label: case_of(one) for one in planned.trials}
    assert [*trials] == [
        "",
        *(f"seed {seed}" for seed in (1, 2, 3)),
        *(f"n = {n}" for n in (2, 7, 31, 33, 65, 63, 129)),
        "nan values",
    ]
    assert (trials["n = 65"].grid, len(trials["n = 65"].items[1].data)) == ((2, 1, 1), 4 * 65)
    assert trials["seed 1"].items[0].data != trials["seed 2"].items[0].data
    assert 0 < np.isnan(np.frombuffer(trials["nan values"].items[0].data, np.float32)).sum() < 20


def test_a_stage_with_no_trials_says_why(plan):
    planned = plan("arguments.n = 9\nvariables.bias = 1\n" + INPUT, thorough=True)
    assert planned.skipped.keys() == {"sizes", "values"}


def test_a_thorough_check_varies_guessed_flags_and_small_integers(make_program, tmp_path):
    program = make_program("__global__ void k(int* y, bool up, int mode) { *y = up ? mode + 1 : -1; }")
    (planned,) = kernels.plan(program, spec=None, options=Options(thorough=True), scratch=tmp_path)
    trials = {one.label: case_of(one) for one in planned.trials}
    assert [*trials] == ["", "up = false", *(f"mode = {mode}" for mode in (0, 1, 2, 4))]
    assert (trials["up = false"].items[1].data, planned.warnings) == (b"\0", ())


def test_the_specs_beside_all_units_are_merged(make_program):
    program = make_program(SHIFT, files={"other.cu": "__global__ void mark(int* y) { *y = 1; }"})
    first, second = (unit.path.with_suffix(".toml") for unit in program.units)
    first.write_text(HEAD + "block = 8")
    second.write_text("version = 1\nkernels.mark.block = 2")
    merged = specs.choose(program, None)[1]
    assert {name: one.block for name, one in merged.kernels.items()} == {"shift": (8,), "mark": (2,)}
    assert merged.place("mark").origin == str(second)
    second.write_text(HEAD)
    with pytest.raises(PorterError, match="has a table for this kernel already"):
        specs.choose(program, None)


@pytest.mark.parametrize("name", ["k.cu", "table.def", "Makefile", "link.toml"])
def test_a_spec_is_never_written_over_an_input(tmp_path, name):
    for one in ("k.cu", "table.def", "Makefile"):
        (tmp_path / one).write_text(SHIFT)
    (tmp_path / "link.toml").symlink_to("k.cu")
    with pytest.raises(PorterError, match="may be an input"):
        specs.write(tmp_path / name, HEAD, force=True)
    assert (tmp_path / name).read_text() == SHIFT


def test_a_first_spec_covers_only_the_kernels_that_are_named(tmp_path):
    path = tmp_path / "k.cu"
    path.write_text(SHIFT + "__global__ void mark(int* y) { *y = 1; }")
    text, _ = specs.initial(path, (), (), None, kernels=["mark"])
    assert "[kernels.mark]" in text and "shift" not in text
    with pytest.raises(PorterError, match="there is no kernel `nope`"):
        specs.initial(path, (), (), None, kernels=["nope"])


def test_a_damaged_harness_names_the_field(make_program, tmp_path):
    harness = {"version": 1, "kernels": [{"name": "shift); //", "template": None, "variables": []}]}
    with pytest.raises(PorterError, match=r"kernels\[0\].name"):
        kernels.wrap(make_program(SHIFT), harness, tmp_path)
