"""Ports must print what the emulator prints for the original."""

import subprocess
from pathlib import Path

import divergent_kernels
import numpy as np
import pytest
from opencl_kernels import Kernels, build_program, translate

MEETINGS = divergent_kernels.with_driver(Path(__file__).with_name("meetings.cu").read_text())


def output_of(command, environment):
    ran = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.decode(), ran.stderr.decode()


@pytest.fixture(scope="module")
def meetings(tmp_path_factory):
    return build_program(MEETINGS, tmp_path_factory.mktemp("meetings"))


@pytest.mark.opencl
def test_threads_meet_through_local_memory(meetings, emulate, pocl_environment):
    assert output_of([meetings], pocl_environment)[0] == emulate(MEETINGS).stdout


@pytest.mark.intel_opencl
def test_threads_meet_in_sub_groups(meetings, emulate, intel_environment):
    assert output_of([meetings], intel_environment)[0] == emulate(MEETINGS).stdout


@pytest.mark.oclgrind
@pytest.mark.parametrize(
    "source", [MEETINGS, divergent_kernels.program(range(12))], ids=["written", "seeded"]
)
def test_no_race_and_no_divergent_barrier(source, tmp_path, emulate, pocl_environment):
    program = build_program(source, tmp_path)
    # Oclgrind gets some optimised code wrong.
    command = ["oclgrind", "--data-races", "--build-options", "-cl-opt-disable", program]
    assert output_of(command, pocl_environment) == (emulate(source).stdout, "")


def kernel(body, before=""):
    return f"""{before}
__global__ void k(const int* in, int* out, int n) {{
    __shared__ int s[64];
    int t = threadIdx.x;
    {body}
}}"""


def translated(source, folder):
    translation = translate(source, folder, kernels_only=True)
    codes = [found.code for found in translation.diagnostics if found.code != "P0551"]  # about fences
    return translation.files[translation.main].decode(), codes


UNIFORM = [
    "if (blockIdx.x >= n) return; __syncthreads();",
    "for (int i = 0; i < in[blockIdx.x]; i++) { if (i == n) break; out[t]++; __syncthreads(); }",
    "int i; for (i = t; i < n; i += 64) out[i] = 0; for (i = 0; i < n; i++) __syncthreads();",
    "for (int i = 0; i < n; i++) { __syncthreads(); if (t > i) continue; out[t]++; }",
    "if (t == 0) s[0] = atomicAdd(out, 1); __syncthreads(); if (s[0] == n) __syncthreads();",
    "while (__syncthreads_or(out[t]-- > 0)) __syncthreads();",
    "__syncthreads(); if (t >= n) return; out[t] = 1;",
    "for (int i = 0; i < halved(n); i++) __syncthreads(); out[t] = halved(t);",
    "switch (n) { case 1: __syncthreads(); break; default: __syncthreads(); }",
    "volatile int* v = s; v[t] = 1; __syncthreads(); if (t < 32) v[t] += v[t + 32]; __syncthreads();",
]
DIVERGENT = [
    "if (*out) return; __syncthreads(); if (in[t]) *out = 1;",
    "int k = 0; if (t) k = 1; if (k) return; __syncthreads();",
    "int k = 0; while (in[t + k]) k++; if (k) return; __syncthreads();",
    "int k = 0; for (int i = 0; i < n; i++) { if (t > i) continue; k++; } if (k) return; __syncthreads();",
    "int k = 0; t > 3 && k++; if (k) return; __syncthreads();",
    "int k = 0, *p = &k; *p = t; if (k) return; __syncthreads();",
    "int k = 0; auto set = [&] { k = t; }; set(); if (k) return; __syncthreads();",
    "int k[2] = {}; k[t & 1] = 1; if (k[0]) return; __syncthreads();",
    "int k = 0; own(k); if (k) return; __syncthreads();",
    "if (atomicAdd(out, 1) > n) return; __syncthreads();",
]
HELPERS = "__device__ int halved(int n) { return n / 2; } __device__ void own(int& k) { k = threadIdx.x; }"


def test_only_kernels_whose_threads_may_part_are_restructured(tmp_path):
    bodies = UNIFORM + DIVERGENT
    source = HELPERS + "".join(kernel(body).replace(" k(", f" k{at}(") for at, body in enumerate(bodies))
    text, codes = translated(source, tmp_path)
    kernels = text.split("kernel void ")[1:]
    has_flags = [
        any(flag in port for flag in ("active", "looping", "in_turn", "in_case")) for port in kernels
    ]
    assert [body for body, changed in zip(bodies, has_flags, strict=True) if changed] == DIVERGENT
    assert codes == []


@pytest.mark.parametrize(
    ("code", "body"),
    [
        ("P0540", "again: __syncthreads(); if (out[t]--) goto again;"),
        ("P0540", "switch (t) { case 0: if (n) { case 1: __syncthreads(); } }"),
        ("P0541", "cooperative_groups::sync(cooperative_groups::this_grid());"),
        ("P0542", "if (t & 1) n = __shfl_sync(~0u, t, 0); else n = __shfl_sync(~0u, -t, 1); out[t] = n;"),
        ("P0542", "if (t >= n) { s[t] = 0; __syncthreads(); return; } __syncthreads(); out[t] = s[63];"),
        ("P0543", "while (atomicCAS(out, 0, 1) != 0) {} out[1]++; atomicExch(out, 0);"),
        ("P0543", "volatile int* flags = out; int seen; do { seen = flags[blockIdx.x - 1]; } while (!seen);"),
        ("P0543", "do { if (t == 0) s[0] = atomicAdd(out, 0); __syncthreads(); } while (s[0] < n);"),
        ("P0543", "while (out[1] == 0) __threadfence();"),
        ("P0543", "volatile int* v = out; for (;;) if (v[blockIdx.x]) { v[blockIdx.x + 1] = 1; break; }"),
        ("P0544", "for (int step = 16; step > 0; step >>= 1) if (t < step) s[t] += s[t + step];"),
    ],
)
def test_what_cannot_be_kept_is_reported(code, body, tmp_path):
    assert translated(kernel(body, "#include <cooperative_groups.h>"), tmp_path)[1] == [code]


def test_loops_and_branches_that_wait_for_nobody_are_not_reported(tmp_path):
    body = """
    int old = *out, assumed;
    do { assumed = old; old = atomicCAS(out, assumed, assumed * 3); } while (old != assumed);
    for (int slot = t; atomicCAS(out + slot, 0, t) != 0; slot = (slot + 1) % n) {}
    while (atomicAdd(out, 1) < n) {}
    for (int i = 0; i < n && !*(volatile int*)out; i++) s[t] += i;
    if (t / 32 == 0) n = __shfl_sync(~0u, t, 0); else n = __shfl_sync(~0u, -t, 1);
    if (t < 16) n += __shfl_sync(0xffffu, t, 0); else n += __shfl_sync(0xffff0000u, t, 16);
    for (int step = 16; step > 0; step >>= 1) { if (t < step) s[t] += s[t + step]; __syncwarp(); }
    if (t == 0) for (int i = 1; i < n; i++) s[i] += s[i - 1];
    out[t] = n;"""
    assert translated(kernel(body), tmp_path)[1] == []


@pytest.mark.opencl
def test_a_lockstep_scan_that_is_not_volatile_gets_waits(tmp_path):
    body = "s[t] = in[t]; for (int by = 1; by < 32; by *= 2) if (t >= by) s[t] += s[t - by]; out[t] = s[t];"
    values, sums = np.arange(32, dtype=np.int32), np.zeros(32, np.int32)
    Kernels(kernel(body), tmp_path).launch("k", 1, 32, values, sums, 0)
    assert sums.tolist() == values.cumsum().tolist()


def test_warps_that_lock_each_other_out_need_sub_groups(tmp_path):
    body = "if (t % 32 == 0) while (atomicExch(out, 1)) {} __syncwarp(); if (t % 32 == 0) atomicExch(out, 0);"
    translation = translate(kernel(body), tmp_path, kernels_only=True)
    assert b'"subgroups"' in translation.files["main.kernels.json"]
