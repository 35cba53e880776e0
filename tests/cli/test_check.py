import json

from scaffold import DOUBLER, DOUBLER_IN_HIP, lay_out, porter


def checked(*arguments, cwd):
    finished = porter(arguments[0], "--to", "hip", "--json", *arguments[1:], cwd=cwd)
    return finished.returncode, json.loads(finished.stdout)


def test_translate_and_check_pass_on_macros_and_arguments(tmp_path):
    lay_out(tmp_path, {"my kernels/é.cu": DOUBLER})
    status, record = checked(
        "translate", "my kernels/é.cu", "--check", "-DFACTOR=3", "--", "-1", cwd=tmp_path
    )
    assert (status, record["verdict"], record["output"]) == (0, "match", "ported/hip")
    assert record["original"]["stdout"] == record["candidate"]["stdout"] == "-3 0 3\n"


def test_a_folder_that_porter_wrote_names_its_own_target(tmp_path):
    lay_out(tmp_path, {"k.cu": DOUBLER})
    porter("translate", "k.cu", "--to", "cpu", "-o", "out", cwd=tmp_path)
    record = json.loads(porter("check", "k.cu", "out", "--json", cwd=tmp_path).stdout)
    assert (record["target"], record["verdict"]) == ("cpu", "match")


def test_only_the_host_of_a_hip_port_has_openmp(tmp_path):
    head = "#ifdef _OPENMP\n#include <omp.h>\n#define THREADS omp_get_num_threads()\n"
    head += "#else\n#define THREADS 0\n#endif\n"
    on_host = DOUBLER.replace("int main", "int threads() { return THREADS; }\nint main")
    on_device = DOUBLER.replace("first + threadIdx.x", "first + threadIdx.x + sizeof(Real)")
    real = "#ifdef _OPENMP\n#define Real double\n#else\n#define Real float\n#endif\n"
    makefile = "main:\n\tnvcc -Xcompiler -fopenmp k.cu -o main\n"
    for text, verdict in ((head + on_host, "match"), (real + on_device, "mismatch")):
        lay_out(tmp_path, {f"{verdict}/Makefile": makefile, f"{verdict}/k.cu": text})
        assert checked("check", verdict, cwd=tmp_path)[1]["verdict"] == verdict


def test_a_candidate_without_a_build_takes_the_originals_macros(tmp_path):
    makefile = "main:\n\tnvcc -DFACTOR=5 k.cu -o main\n"
    lay_out(tmp_path, {"cuda/Makefile": makefile, "cuda/k.cu": DOUBLER, "theirs.cpp": DOUBLER_IN_HIP})
    status, record = checked("check", "cuda", "theirs.cpp", cwd=tmp_path)
    assert (status, record["candidate"]["stdout"]) == (0, "5 10 15\n")


def test_the_worst_of_several_programs_decides(tmp_path):
    wrong = DOUBLER_IN_HIP.replace("first + threadIdx.x", "first - threadIdx.x")
    lay_out(
        tmp_path, {"in/a.cu": DOUBLER, "in/b.cu": DOUBLER, "out/a.hip": DOUBLER_IN_HIP, "out/b.hip": wrong}
    )
    status, record = checked("check", "in", "out", cwd=tmp_path)
    assert (status, record["program"], record["verdict"]) == (1, "b", "mismatch")
    assert [(other["program"], other["verdict"]) for other in record["other_programs"]] == [("a", "match")]


def test_a_program_with_no_port_is_an_error(tmp_path):
    lay_out(tmp_path, {"in/a.cu": DOUBLER, "in/b.cu": DOUBLER, "out/a.hip": DOUBLER_IN_HIP})
    status, record = checked("check", "in", "out", cwd=tmp_path)
    assert status == 2 and "no port of b" in record["error"]


def test_a_program_that_never_ends_is_undecided(tmp_path):
    lay_out(tmp_path, {"k.cu": "int main() { for (volatile int i = 0;; i = 0) {} }\n"})
    status, record = checked("check", "k.cu", "--timeout", "0.5", cwd=tmp_path)
    assert (status, record["verdict"]) == (3, "inconclusive")
    assert not (tmp_path / "ported").exists()


def test_a_macro_that_only_the_port_has_is_pointed_out(tmp_path):
    checked("translate", "k.cu", "-DFACTOR=3", cwd=lay_out(tmp_path, {"k.cu": DOUBLER}))
    status, record = checked("check", "k.cu", "ported/hip", cwd=tmp_path)
    assert status == 1 and "FACTOR=3" in record["notes"][0]


def test_a_macro_that_names_a_cuda_call_is_translated_for_the_port(tmp_path):
    lay_out(tmp_path, {"k.cu": DOUBLER.replace("    printf", "    WAIT();\n    printf")})
    for words in (("check", "k.cu"), ("translate", "k.cu", "--check")):
        status, record = checked(*words, "-DWAIT=cudaDeviceSynchronize", cwd=tmp_path)
        assert (status, record["notes"]) == (0, [])


def test_a_spec_is_written_once_and_found_beside_its_kernel(tmp_path):
    kernel = "__global__ void fill(int* out, int n) { if (threadIdx.x < n) out[threadIdx.x] = n; }\n"
    spec = lay_out(tmp_path, {"suite/k.cu": kernel}) / "suite/k.toml"
    assert checked("check", "suite/k.cu", "--init-spec", cwd=tmp_path) == (
        0,
        {"schema": 1, "spec": "suite/k.toml"},
    )
    assert checked("eval", "suite", cwd=tmp_path)[1]["programs"][0]["outcome"] == "matched"
    spec.write_text("version = 99\n")
    status, record = checked("check", "suite/k.cu", "--init-spec", cwd=tmp_path)
    assert (status, spec.read_text()) == (2, "version = 99\n") and "--force" in record["error"]
    assert "k.toml" in checked("check", "suite/k.cu", cwd=tmp_path)[1]["error"]
    assert "k.toml" in checked("eval", "suite", cwd=tmp_path)[1]["programs"][0]["detail"]
