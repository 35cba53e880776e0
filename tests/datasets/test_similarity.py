import random

import pytest

from porter.datasets.similarity import computation, normalised

BLEND = """
#define TILE 64
__device__ float soften(float v) { return expf(v) / (1.0f + v); }
__global__ void blend(const float* a, const float* b, float* out, int n) {
    __shared__ float tile[TILE];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float sum = 0.0f;
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++) sum += a[row * n + column] * 2.0f - b[i];
        float before = sum;
        sum = fmaxf(sum, a[i]);
        tile[threadIdx.x] = soften(sum) + before;
        out[i] = sqrtf(sinf(tile[threadIdx.x]));
    }
}
"""


def edited(*changes):
    text = BLEND
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


SPELLINGS = {
    "names": [("blend", "mix"), ("soften", "g"), ("sum", "acc"), ("TILE", "width"), ("out", "y")],
    "layout": [("    ", "\t"), (";\n", "; // done\r\n"), (" = ", " /* is */ =\n")],
    "literals": [("64", "0x100"), ("2.0f", "1.5e-3f")],
    "types": [("float", "double"), ("expf", "exp"), ("fmaxf", "fmax"), ("int ", "unsigned long ")],
    "qualifiers": [("const float* a", "float* __restrict__ a"), ("void", "void __launch_bounds__(64)")],
    "macro": [("#define TILE 64", "#define TILE 64\n#define AT(p, k) p[k]"), ("b[i]", "AT(b, i)")],
    "dead branch": [("    int i =", "#if TILE > 100\n out[0] = 1;\n#endif\n int i =")],
}
LIGHT_EDITS = {
    "temporary": [
        ("out[i] = sqrtf(sinf(tile[threadIdx.x]))", "float s = sinf(tile[threadIdx.x]); out[i] = sqrtf(s)")
    ],
    "operand order": [("blockIdx.x * blockDim.x + threadIdx.x", "threadIdx.x + (blockDim.x * blockIdx.x)")],
    "early return": [("if (i < n) {", "if (i >= n) return; {")],
    "steps": [
        ("row++", "++row"),
        ("column++", "column += 1"),
        ("sum += a", "sum = sum + (a"),
        ("b[i];", "b[i]);"),
    ],
    "unused": [("int n)", "int n, int spare)"), ("float sum", "int unused = n + 1; (void)spare; float sum")],
    "parameter order": [("const float* a, const float* b", "const float* b, const float* a")],
    "casts": [("* 2.0f", "* static_cast<float>(2)"), ("- b[i]", "- (float)b[i]")],
    "constant": [("#define TILE 64", "constexpr int TILE = 8 * 8, rows = 4;"), ("row < 4", "row < rows")],
    "template": [
        ("__global__", "template <typename T> __global__"),
        ("float sum", "T sum"),
        ("float* out", "T* out"),
    ],
}
OTHER_KERNELS = {
    "operator": [("- b[i]", "+ b[i]")],
    "function": [("fmaxf", "fminf")],
    "helper": [("expf", "logf")],
    "order of calls": [("sqrtf(sinf(", "sinf(sqrtf(")],
    "precedence": [("* 2.0f - b[i]", "* (2.0f - b[i])")],
    "transposed": [("row * n + column", "column * n + row")],
    "other input": [("sum, a[i]", "sum, b[i]")],
    "later value": [("+ before", "+ sum")],
    "axis": [("blockIdx.x", "blockIdx.y")],
    "barrier": [("out[i] =", "__syncthreads(); out[i] =")],
    "unread atomic": [("out[i] =", "float old = atomicAdd(out, 1); out[i] =")],
    "comparison": [("i < n", "i <= n")],
    "reset in the loop": [("row++)", "row++) if ((sum = 0) == 0)")],
    "live branch": [("    int i =", "#if TILE < 100\n out[0] = 1;\n#endif\n int i =")],
    "assembly": [("out[i] =", 'asm("abs.f32 %0, %0;" : "+f"(sum)); out[i] =')],
    "other assembly": [("out[i] =", 'asm("neg.f32 %0, %0;" : "+f"(sum)); out[i] =')],
    "lambda": [("out[i] = sqrtf", "auto f = [&](float v) { return v * v; }; out[i] = f")],
    "other lambda": [("out[i] = sqrtf", "auto f = [&](float v) { return v + v; }; out[i] = f")],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_another_spelling_normalises_alike(name):
    assert normalised(edited(*SPELLINGS[name])) == normalised(BLEND)


@pytest.mark.parametrize("name", ["operator", "function", "helper", "axis"])
def test_normalising_keeps_operators_and_library_functions(name):
    assert normalised(edited(*OTHER_KERNELS[name])) != normalised(BLEND)


@pytest.mark.parametrize("name", SPELLINGS | LIGHT_EDITS)
def test_a_lightly_edited_copy_computes_the_same(name):
    assert computation(edited(*(SPELLINGS | LIGHT_EDITS)[name])) == computation(BLEND)


def test_kernels_that_compute_different_things_stay_apart():
    names = {computation(BLEND): "the original"}
    for name, changes in OTHER_KERNELS.items():
        assert names.setdefault(computation(edited(*changes)), name) == name


def test_device_variables_in_capitals_are_no_constants():
    text = "__constant__ float A, B; __global__ void k(float* x) { *x = A %s B; }"
    assert computation(text % "+") != computation(text % "*")


def test_a_functor_counts_though_the_kernel_never_names_it():
    text = """
        struct Op { __device__ float operator()(float a, float b) const { return a %s b; } };
        template <class F> __global__ void apply(float* x, F f) { x[0] = f(x[1], x[2]); }
    """
    assert computation(text % "+") != computation(text % "*")


@pytest.mark.parametrize(
    "text",
    [
        "__global__ void k(int* x) { *x = " + "(" * 3000 + "1" + ")" * 3000 + "; }",
        "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)) + "__global__ void k() { M0; }",
        '#define A A B\n#define B(x) A\n#else\n#define\n#include ""\n__global__ void k() { B(A) /* open',
    ],
    ids=["deep", "multiplying", "malformed"],
)
def test_endless_or_malformed_text_has_a_computation(text):
    assert computation(text) != computation(BLEND)


def test_shuffled_words_never_raise_or_hang():
    words, chance = BLEND.replace("(", " ( ").replace(";", " ; ").split(" "), random.Random(0)
    results = set()
    for _ in range(200):
        changed = list(words)
        for _ in range(6):
            changed[chance.randrange(len(words))] = chance.choice([*words, *"{}[]<>?:,.&#\"'"])
        results.add(computation(" ".join(changed)))
    assert len(results) > 100
