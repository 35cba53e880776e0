import pytest
from scaffold import lay_out

from porter.api import targets
from porter.evaluation import answers, scoring
from porter.evaluation.suite import Entry

PROGRAM = "__global__ void fill(int* x) { *x = 7; }\nint main() { fill<<<1, 1>>>(nullptr); }\n"
KERNEL = "kernel void fill(global int* x) { *x = 8; }\n"


@pytest.fixture
def place(tmp_path):
    def run(answer):
        lay_out(tmp_path, {"fill.cu": PROGRAM})
        entry, target, settings = (
            Entry("fill", tmp_path / "fill.cu"),
            targets.find("opencl"),
            scoring.Settings(None),
        )
        build = scoring.find_original(entry, target, settings)
        return answers.place(answer, entry, build, target, settings, tmp_path)

    return run


def test_a_file_of_kernels_gets_the_rules_host(place):
    folder, has_launches = place(f"Here:\n```c\n{KERNEL}```")
    assert (folder / "fill.cl").read_text() == KERNEL
    assert "int main" in (folder / "fill.cpp").read_text() and has_launches


@pytest.mark.parametrize("answer", ["int main() {}", {"fill.cpp": "int x;"}])
def test_no_other_answer_gets_the_rules_kernels(place, answer):
    folder, has_launches = place(answer)
    assert [path.name for path in folder.iterdir()] == ["fill.cpp"] and not has_launches


def test_the_runtime_cannot_be_replaced(place):
    with pytest.raises(answers.NotAllowed, match=r"porter_opencl\.h"):
        place({"fill.cl": KERNEL, "porter_opencl.h": "// nothing"})
