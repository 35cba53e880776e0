"""Inline PTX, against the checker's own reading of it."""

import re

import pytest
from differential import Case, disagreements
from opencl_kernels import translate

# Each operand's letter is its constraint, the output's first.
_INTEGERS = """
rr   mov.b32; not.b32; cnot.b32; neg.s32; abs.s32; popc.b32; clz.b32; brev.b32; bfind.u32; bfind.s32
rr   bfind.shiftamt.u32; cvt.s32.s8; cvt.u32.u16; cvt.sat.u8.s32; cvt.sat.s16.s32; cvt.sat.s32.u32
rl   popc.b64; clz.b64; bfind.s64; cvt.u32.u64; cvt.sat.s32.s64
lr   cvt.s64.s32; cvt.u64.u32; cvt.sat.u64.s32
ll   brev.b64; neg.s64
rrr  add.s32; add.sat.s32; sub.u32; sub.sat.s32; mul.lo.s32; mul.hi.s32; mul.hi.u32; mul24.lo.s32; min.s32
rrr  max.u32; and.b32; or.b32; xor.b32; shl.b32; shr.u32; shr.s32; set.lt.u32.s32; set.hs.u32.u32
hhh  add.s16; mul.lo.u16; mul.hi.s16; min.s16; max.u16
hhr  shl.b16; shr.s16; shr.u16
rhh  mul.wide.s16; mul.wide.u16
lrr  mul.wide.s32; mul.wide.u32
lll  add.s64; mul.hi.u64; mul.hi.s64; min.s64
llr  shl.b64; shr.s64; shr.u64
rrrr mad.lo.s32; mad.hi.u32; mad24.lo.u32; sad.s32; bfe.u32; bfe.s32; prmt.b32; shf.l.wrap.b32
rrrr shf.r.clamp.b32; dp4a.s32.s32; dp2a.hi.u32.u32
lrrl mad.wide.s32
llrr bfe.u64; bfe.s64
rrrrr bfi.b32
lllrr bfi.b64
rf   mov.b32; cvt.rzi.s32.f32; cvt.rni.u32.f32; cvt.rpi.s32.f32; cvt.rni.sat.u8.f32
ld   mov.b64; cvt.rmi.s64.f64
hf   cvt.rn.f16.f32; cvt.rz.f16.f32; cvt.rn.bf16.f32
"""
_FLOATS = """
ff   neg.f32; abs.f32; abs.ftz.f32; rcp.rn.f32; sqrt.rp.f32; cvt.rni.f32.f32; cvt.sat.f32.f32
ff   ex2.approx.f32; lg2.approx.f32; rsqrt.approx.ftz.f32; tanh.approx.f32
fr   mov.b32; cvt.rz.f32.s32; cvt.rn.f32.u32
fh   cvt.f32.f16
fd   cvt.rm.f32.f64
df   cvt.f64.f32
dl   cvt.rp.f64.s64
fff  add.f32; add.rz.f32; sub.rm.f32; mul.rn.ftz.f32; add.sat.f32; div.rn.f32; copysign.f32
fff  set.ltu.f32.f32; set.ne.f32.f32; set.nan.f32.f32
ddd  add.rp.f64; div.rz.f64
ffff fma.rn.f32; fma.rz.f32
dddd fma.rm.f64
"""
_TYPES = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long long", "f": "float", "d": "double"}
_VALUES = {"h": "(unsigned short)u", "r": "u", "l": "l", "f": "f", "d": "d"}


def _case(text, letters):
    inputs = ", ".join(f'"{letter}"({_VALUES[letter]}{at % 3})' for at, letter in enumerate(letters[1:]))
    if ";" not in text:
        text += f" {', '.join(f'%{at}' for at in range(len(letters)))};"
    statement = f'{_TYPES[letters[0]]} r; asm("{text}" : "={letters[0]}"(r) : {inputs});'
    kind = {"f": "float", "d": "double"}.get(letters[0], "integer")
    return Case("r", kind, 8 * ("approx" in text), before=statement)


@pytest.mark.opencl
def test_instructions(emulate, tmp_path):
    lines = re.findall(r"(\w+) +(.+)", _INTEGERS + _FLOATS)
    cases = [_case(name, letters) for letters, names in lines for name in names.split("; ")]
    cases += [_case(f"lop3.b32 %0, %1, %2, %3, {table};", "rrrr") for table in (0, 0x96, 0xCA, 0xE8, 0x17)]
    cases += [
        _case(f"mov.u32 %0, %%{name};", "r")
        for name in ("laneid", "warpid", "tid.x", "nctaid.x", "lanemask_lt", "lanemask_le", "lanemask_gt")
    ]
    cases += [
        _case("mov.b64 %0, {%1, %2};", "lrr"),
        _case("{ .reg .b32 a, b; mov.b64 {a, b}, %1; sub.u32 %0, b, a; }", "rl"),
        _case("{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.b32 %0, %1, 0x10, p; }", "rrr"),
        _case("{ .reg .pred p, q; setp.geu.f32 p|q, %1, %2; mov.u32 %0, 1; @!q mov.u32 %0, -2; }", "rff"),
        _case("add.f32 %0, %1, 0f3FC00000;", "ff"),
        _case("add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %2, %3; addc.u32 %0, %0, 0;", "rrrr"),
        _case("sub.cc.u64 %0, %1, %2; subc.cc.u64 %0, %2, %3; subc.u64 %0, %0, 0;", "llll"),
        _case("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;", "rrrr"),
        _case("shfl.sync.bfly.b32 %0, %1, 5, 0x1f, 0xffffffff;", "rr"),
        _case("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 3, 0x1800, -1; @p add.u32 %0, %0, %1; }", "rr"),
        _case("{ .reg .pred p; setp.gt.u32 p, %1, 9; vote.sync.ballot.b32 %0, p, -1; }", "rr"),
        Case(
            "r",
            before='unsigned r; asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(r) : "r"(u0), "r"(u1));'
            'asm volatile("addc.u32 %0, %0, 0;" : "+r"(r));',
        ),
        # The same variable is an input and an output.
        Case("r", before='unsigned r = u0; asm("not.b32 %0, %1; add.u32 %0, %0, %1;" : "=r"(r) : "r"(r));'),
        Case("r + n", before='unsigned r, n = u0; asm("add.u32 %0, %1, %1;" : "=r"(r) : "r"(n++));'),
        Case("r", before='int r; asm("ld.global.nc.s8 %0, [%1+49];" : "=r"(r) : "l"(in));'),
        Case(
            "a ^ ~b >> 1",
            before='int a, b; asm("ld.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(in + 6));',
        ),
        Case("r", before='auto r = l0; asm("st.u16 [%0], %1;" :: "l"(&r), "h"((short)u1) : "memory");'),
        Case("u0", before='asm volatile("" ::: "memory"); asm volatile("membar.cta;"); asm("bar.sync 0;");'),
    ]
    assert not (report := disagreements(cases, emulate, tmp_path)), report


def test_the_rest_is_refused_by_name(tmp_path):
    refused = {
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 %0, %0, %0, %0;": "tensor cores",
        "mov.u32 %0, %%smid;": "%smid",
        "again: add.u32 %0, %0, 1;": "label",
        "add.unheard.u32 %0, %0, 1;": "add.unheard.u32",
        "add.f16x2 %0, %0, %0;": "add.f16x2",
        "ld.shared.u32 %0, [%0];": "32-bit address",
        "bar.sync 1, 64;": "part of a block",
        "add.u32 elsewhere, %0, 1;": "elsewhere",
        "addc.cc.u32 %0, %0, 1;": "carry flag",
        "add.u32 %0;": "3 operands",
    }
    body = "".join(f'asm volatile("{text}" : "+r"(*out));\n' for text in refused)
    translation = translate(f"__global__ void k(unsigned* out) {{\n{body}}}\n", tmp_path, kernels_only=True)
    messages = {found.line: found.message for found in translation.diagnostics if found.code == "P0554"}
    for line, reason in enumerate(refused.values(), 2):
        assert reason in messages[line]
