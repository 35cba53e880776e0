"""Runs CUDA programs on the emulator, and their ports at both wavefront widths, and compares the values."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from porter.builds import find_programs
from porter.mappings import hip_table
from porter.targets.hip import translate

HERE = Path(__file__).parent
HEADERS = {name: (HERE / name).read_text() for name in ("probe.h", "operands.h")}

OPERANDS = {
    "float": "any_real<float>({})",
    "double": "any_real<double>({})",
    "integer": "any_integer({})",
    "half": "any_16_bits<__half>({})",
    "bfloat16": "any_16_bits<__nv_bfloat16>({})",
    "half2": "__half2(any_16_bits<__half>({0}), any_16_bits<__half>(~({0})))",
    "bfloat162": "__nv_bfloat162(any_16_bits<__nv_bfloat16>({0}), any_16_bits<__nv_bfloat16>(~({0})))",
}
SCALARS, PAIRS = "half bfloat16", "half2 bfloat162"
EXACT_MATH = "(ceil|floor|rint|trunc|sqrt)"
# The first pattern that matches a name gives its number of operands and their types.
SIGNATURES = [
    (r"__v(abs|absss|neg|negss)[24]|__(popc|ffs)(ll)?|__u?(short|int|ll)2\w+", 1, "integer"),
    (r"__v[a-z]+[24]|__(umul24|rhadd|uhadd|urhadd)", 2, "integer"),
    (r"__float2(?!2)\w+|__f(rcp|sqrt)_r.|__saturatef", 1, "float"),
    (r"__f(add|sub|mul|div)_r.|__floats2\w+", 2, "float"),
    (r"__fmaf_r.", 3, "float"),
    (r"__double2\w+|__d(rcp|sqrt)_r.", 1, "double"),
    (r"__d(add|sub|mul|div)_r.", 2, "double"),
    (r"__half2\w+_r.|__half2half2", 1, "half"),
    (r"__bfloat162\w+_r.|__bfloat162(bfloat162|float)", 1, "bfloat16"),
    (r"__(low|high)2half2?|__half22float2", 1, "half2"),
    (r"__(low|high)2bfloat162?|__bfloat1622float2", 1, "bfloat162"),
    (r"__(lows|highs)2half2", 2, "half2"),
    (r"__(lows|highs)2bfloat162", 2, "bfloat162"),
    (rf"__h(neg|abs|isnan)2|__(low|high)2float|__lowhigh2highlow|h2{EXACT_MATH}", 1, PAIRS),
    (rf"__h(neg|abs|isnan|isinf)|h{EXACT_MATH}", 1, SCALARS),
    (r"__hfma2\w*", 3, PAIRS),
    (r"__hfma\w*", 3, SCALARS),
    (r"__h(?!alf|alves)[a-z]+2(_[a-z]+)?|__h2div", 2, PAIRS),
    (r"__h(?!alf|alves)[a-z]+(_[a-z]+)?", 2, SCALARS),
]


def intrinsics_program() -> str:
    """Calls every exact arithmetic function and conversion that the table sends to a helper."""
    calls = []
    for name, row in hip_table().items():
        signature = next((entry for entry in SIGNATURES if re.fullmatch(entry[0], name)), None)
        if row.kind == "helper" and signature:
            for kind in signature[2].split():
                calls.append(f"{name}({', '.join(f'{kind}_{i}' for i in range(signature[1]))})")
    assert len(calls) > 450
    # The sign of the zero that relu gives is not documented.
    calls = [re.sub(r"__hfma(2?)_relu.*", r"__habs\1(\g<0>)", call) for call in calls]
    operands = [
        f"const auto {kind}_{i} = {maker.format(f'seed + {i}')};"
        for kind, maker in OPERANDS.items()
        for i in range(3)
    ]
    return "\n".join(
        [
            '#include "operands.h"',
            "#include <cuda_bf16.h>",
            "__device__ void probe(Slot* slots, int thread) {",
            "for (uint64_t seed = thread * 1000; seed < thread * 1000 + 200; seed += 4) {",
            *operands,
            *(f"SHOW({call});" for call in calls),
            "}}\n",
        ]
    )


def source_of(name: str) -> str:
    return intrinsics_program() if name == "intrinsics" else (HERE / f"{name}.cu").read_text()


def port_of(source: str, folder: Path) -> dict[str, str]:
    for name, text in {"main.cu": source, **HEADERS}.items():
        (folder / name).write_text(text)
    port = translate(folder / "main.cu", find_programs(folder / "main.cu").programs)
    assert [diagnostic.render() for diagnostic in port.diagnostics if diagnostic.severity == "error"] == []
    return {str(file.path): file.content.decode() for file in port.files}


def run_port(emulate, files: dict[str, str], wave_size: int):
    others = {name: text for name, text in files.items() if name != "main.hip"}
    return emulate(files["main.hip"], dialect="hip", wave_size=wave_size, files=others)


def probes(side) -> list[list[str]]:
    assert side.exit_code == 0, side.stderr
    return [line.split() for line in side.stdout.splitlines()]


@pytest.mark.parametrize("name", ["warps", "values", "intrinsics", "instructions", "float_overloads"])
def test_port_computes_what_the_original_does(name, emulate, tmp_path):
    source = source_of(name)
    lines = source.splitlines()
    original = probes(emulate(source, files=HEADERS))
    assert len(original) == len(re.findall(r"\b(?:SHOW|EXPECT)\(", source))
    assert [lines[int(line) - 1] for line, _, failures in original if failures != "0"] == []
    files = port_of(source, tmp_path)
    for wave_size in (32, 64):
        ported = probes(run_port(emulate, files, wave_size))
        pairs = zip(original, ported, strict=True)
        differing = [lines[int(ours[0]) - 1] for ours, theirs in pairs if ours[1:] != theirs[1:]]
        assert not differing, "\n".join(differing)


def test_host_calls_keep_their_meaning(emulate, tmp_path):
    side = run_port(emulate, port_of(source_of("host_calls"), tmp_path), 64)
    assert side.stdout == "failures 0, sum 22, taken 4, lanes 32 32\n2.5 8589934592 0.5 7\n"


@pytest.mark.hipcc
@pytest.mark.parametrize(
    "name", ["warps", "values", "intrinsics", "instructions", "host_calls", "float_overloads"]
)
def test_port_compiles_with_hipcc(name, tmp_path):
    for file, text in port_of(source_of(name), tmp_path).items():
        (tmp_path / file).write_text(text)
    # Generating code for some hundred inlined functions takes too long.
    depth = ["-fsyntax-only"] if name == "intrinsics" else ["--offload-arch=gfx1030", "-O1", "-c"]
    compiled = subprocess.run(
        ["hipcc", "--offload-arch=gfx90a", "-std=c++17", *depth, "main.hip"],
        cwd=tmp_path,
        env={**os.environ, "HIP_PLATFORM": "amd"},
        capture_output=True,
        text=True,
    )
    assert compiled.returncode == 0, compiled.stderr
