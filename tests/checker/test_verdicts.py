"""Each test writes a small program, renames it to HIP, and plants one change in either side."""

import json

import pytest
from small_program import hip, outcome, program


def test_a_match_says_what_it_rests_on(judge):
    source = program(after='printf("%g\\n", host[5]);')
    result = judge(source, hip(source))
    shown = json.loads(json.dumps(result.to_json()))
    assert (shown["verdict"], result.exit_status, shown["largest_error"]) == ("match", 0, 0)
    assert shown["compared"] == ["exit status", "output", "2 device buffers", "1 copy to the host"]
    assert shown["never_launched"] == ["unused"]
    assert shown["original"]["stdout"] == shown["candidate"]["stdout"] == "1\n"
    assert [run["device"][-8:] for run in shown["candidate_runs"]] == ["64 lanes", "32 lanes"]
    assert "hipcc is not installed" in result.render()


def test_a_mismatch_shows_the_first_place_and_both_values(judge):
    result = judge(program("data[i] = i;"), hip(program("data[i] = i < 70 ? i : 0.5f;")))
    assert (*outcome(result), result.exit_status) == ("mismatch", "device memory differs", 1)
    assert result.difference.place == "data[70] (float32), after launch 1 (work); 58 values differ"
    assert (result.difference.original, result.difference.candidate) == ("70.0", "0.5")


def test_code_for_32_lanes_fails_at_64(judge):
    original = program("data[i] = __shfl_sync(~0u, i, 0);")
    result = judge(original, hip(program("data[i] = __shfl(i, 0);")))
    assert outcome(result) == ("mismatch", "device memory differs, at 64 lanes")
    assert judge(original, hip(program("data[i] = __shfl(i, 0, 32);"))).verdict == "match"


def test_an_architecture_test_that_was_left_in_is_caught(judge):
    source = program("data[i] = 1;\n#if __CUDA_ARCH__ >= 300\ndata[i] = 2;\n#endif\n")
    assert judge(source, hip(source)).verdict == "mismatch"


PAIR = "struct Pair { int key; float value; };"


@pytest.mark.parametrize(
    ("element", "ours", "theirs", "verdict"),
    [
        ("float", "data[i] = 1000;", "data[i] = 1000.001f;", "match"),
        ("float", "data[i] = 1000;", "data[i] = 1000.1f;", "mismatch"),
        ("double", "data[i] = 1000;", "data[i] = 1000.001;", "mismatch"),
        ("int", "data[i] = 1 << 30;", "data[i] = (1 << 30) + 1;", "mismatch"),
        (
            "float",
            "data[i] = i < 9 ? i : (i == 9) * 0.05f;",
            "data[i] = i < 9 ? i : (i == 9) * 0.050002f;",
            "match",
        ),
        ("float", "data[i] = i ? i * 1e9f : 1e7f;", "data[i] = i ? i * 1e9f : 1.0004e7f;", "match"),
        ("float", "data[i] = 1;", "data[i] = i == 9 ? NAN : 1;", "mismatch"),
        ("float", "data[i] = i ? 3e38f : 1;", "data[i] = i ? 3e38f : 2;", "mismatch"),
        ("Pair", "data[i] = {1 << 30, 1000};", "data[i] = {1 << 30, 1000.001f};", "match"),
        ("Pair", "data[i] = {1 << 30, 1000};", "data[i] = {(1 << 30) + 1, 1000};", "mismatch"),
        ("float", "data[i] = scratch[i] = 1;", "data[i] = 1;", "mismatch"),
    ],
)
def test_values_compare_by_type(judge, element, ours, theirs, verdict):
    sides = (program(kernel, element=element, before=PAIR) for kernel in (ours, theirs))
    assert judge(next(sides), hip(next(sides))).verdict == verdict


def test_buffers_may_be_allocated_in_another_order(judge):
    source = program("data[i] = scratch + i; scratch[i] = (char*)data;", element="void*")
    swapped = (
        hip(source).replace("&data", "&swapped").replace("&scratch", "&data").replace("&swapped", "&scratch")
    )
    assert outcome(judge(source, swapped)) == ("match", None)


def test_a_large_buffer_is_fetched_when_it_differs(judge):
    source = """
        #include <cuda_runtime.h>
        __global__ void work(int* data) { data[20000000] = VALUE; }
        int main() { int* data; cudaMalloc(&data, 100 << 20); work<<<1, 1>>>(data); }
    """
    result = judge(source.replace("VALUE", "1"), hip(source.replace("VALUE", "2")))
    assert (result.verdict, result.difference.place[:14]) == ("mismatch", "data[20000000]")


REPORT = r"""
    auto start = std::chrono::steady_clock::now();
    EXTRA
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%s, %d.%d, warps of %d, at %s:%d\n",
           device.name, device.major, device.minor, device.warpSize, __FILE__, __LINE__);
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    printf("priorities from %d to %d\n", least, greatest);
    printf("took %f s for %d\n", taken.count(), RESULT);
"""


@pytest.mark.parametrize(("result", "verdict"), [("1", "match"), ("2", "mismatch")])
def test_timings_and_properties_are_left_out_but_results_beside_them_are_not(judge, result, verdict):
    original = program(after=REPORT.replace("EXTRA", "").replace("RESULT", "1"))
    candidate = program(after=REPORT.replace("EXTRA", "clock();\n").replace("RESULT", result))
    assert judge(original, hip(candidate)).verdict == verdict


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (program(after='puts("FAIL");'), "the original fails its own test"),
        (program(after="return 2;"), "the original exits with an error"),
        (program("*(volatile int*)8 = 1;"), "the original crashes"),
        (program(""), "the original's kernels change no memory and print nothing"),
        (program(launch="<<<0, 64>>>"), "the original launches no kernel"),
        (program(after="_Exit(0);"), "the original ends without its exit handlers, so its memory is unknown"),
    ],
)
def test_two_sides_that_fail_alike_are_no_match(judge, source, cause):
    result = judge(source, hip(source))
    assert (*outcome(result), result.exit_status) == ("inconclusive", cause, 3)


@pytest.mark.parametrize(
    ("after", "limits", "cause"),
    [
        ("for (volatile int on = 1; on;) {}", {"seconds": 1}, "the original passes the time limit"),
        (
            "for (;;) { volatile char* more = new char[1 << 20]; memset((char*)more, 1, 1 << 20); more[0]; }",
            {"memory_bytes": 200 << 20},
            "the original passes the memory limit",
        ),
    ],
)
def test_a_runaway_is_stopped(judge, after, limits, cause):
    assert outcome(judge(program(after=after), hip(program()), limits=limits)) == ("inconclusive", cause)


@pytest.mark.parametrize(
    ("candidate", "verdict", "cause"),
    [
        (program("*(volatile int*)8 = 1;"), "mismatch", "the candidate crashes"),
        (program(after="return 1;"), "mismatch", "the exit status differs"),
        (program(after='puts("more");'), "mismatch", "the output differs"),
        (program(after='fclose(fopen("log", "w"));'), "mismatch", "the sides write different files"),
        (program(launch="<<<3, 64>>>"), "mismatch", "the candidate writes out of bounds"),
        (
            program().replace("cudaMemcpy(host", "(host"),
            "inconclusive",
            "the two sides' buffers don't correspond",
        ),
    ],
)
def test_faults_of_the_candidate(judge, candidate, verdict, cause):
    assert outcome(judge(program(), hip(candidate))) == (verdict, cause)


def test_a_candidate_that_does_not_build(judge):
    result = judge(program(), hip(program("cudaLeftover();")).replace("hipLeft", "cudaLeft"))
    assert (result.verdict, result.exit_status) == ("not_run", 1)
    assert "cudaLeftover" in result.cause


def test_kernels_without_a_main(judge):
    source = "#include <cuda_runtime.h>\n__global__ void lonely(int* out) { *out = 1; }"
    result = judge(source, hip(source))
    assert (*outcome(result), result.exit_status) == ("not_run", "the original has no main", 3)


def test_programs_get_arguments_and_copies_of_their_files(judge, tmp_path):
    source = program(
        after="""FILE* file = fopen(argv[1], "r+"); int number; fscanf(file, "%d", &number);
                 printf("%d", number); fputs("changed", file); fclose(file);"""
    )
    result = judge(source, hip(source), files={"input/size.txt": "42 "}, arguments=["input/size.txt"])
    assert (result.verdict, result.candidate.stdout, result.compared[-1]) == ("match", "42", "1 written file")
    assert next(tmp_path.rglob("size.txt")).read_text() == "42 "


def test_a_result_that_follows_the_wave_size_is_no_device_property(judge):
    source = program(
        after='cudaDeviceProp d; cudaGetDeviceProperties(&d, 0); printf("%d", 128 / d.warpSize);'
    )
    assert outcome(judge(source, hip(source))) == ("mismatch", "the output differs, at 64 lanes")


def test_a_mismatch_names_the_first_launch_that_differs(judge):
    again = "for (int n = 0; n < 4; ++n) work<<<2, 64>>>(data, scratch);"
    ours, theirs = (program(f"data[i] += {step};", again) for step in ("1", "data[i] == 2 && i == 7 ? 2 : 1"))
    found = judge(ours, hip(theirs)).difference
    assert (found.kernel, found.launch, found.buffer, found.index) == ("work", 3, "data", 7)


def test_utf16_sources(judge):
    source = program(before='#include "wide.h"', kernel="data[i] = WIDE;")
    files = {"wide.h": "#define WIDE 3\r\n".encode("utf-16")}
    assert judge(source, hip(program("data[i] = 3;")), files=files).verdict == "match"


def test_an_initialiser_that_differs_on_the_device_is_no_match(judge):
    before = """
        #ifdef __CUDA_ARCH__
        #define SIDE 2
        #else
        #define SIDE 1
        #endif
        struct Tag { int side; __host__ __device__ Tag() : side(SIDE) {} };
    """
    source = program("data[i] = Tag().side;", before=before)
    assert judge(source, hip(source)).verdict == "inconclusive"


def test_a_cast_that_a_gpu_would_saturate_is_reported_only_from_a_kernel(judge):
    on_host = 'volatile float huge = 1e30f; printf("%d\\n", (int)huge != 7);'
    sound = program("data[i] = (unsigned)(i - 0.5f) + __float2uint_rz(-2.0f * i);", after=on_host)
    assert judge(sound, hip(sound)).findings == ()
    source = program("data[i] = (unsigned)(i - 2.5f);")
    result = judge(source, hip(source))
    assert (result.verdict, [one.kind for one in result.findings]) == ("match", ["cast"])
    assert "can't hold it" in result.render()


@pytest.mark.parametrize(
    "shifted", ["~0u << (i + 20)", "~0u >> (32 - i)", "1ull << (i + 60)", "64 >> (i - 1)"]
)
def test_a_shift_that_a_gpu_would_clamp_is_reported(judge, shifted):
    source = program(f"data[i] = 1 + ({shifted}) % 1000;")
    result = judge(source, hip(source))
    assert [one.kind for one in result.findings] == ["shift"]
    assert "shifts by" in result.render()


def test_defined_shifts_and_those_of_the_host_are_not_reported(judge):
    on_host = 'volatile int count = 40; printf("%d\\n", (1 << count) != 7);'
    defined = "data[i] = ((-i << 31) ^ (1ull << (32 + i % 32)) ^ __funnelshift_lc(i, 5, 32 + i)) % 1000;"
    source = program(defined, after=on_host)
    result = judge(source, hip(source))
    assert (result.verdict, result.findings) == ("match", ())
