"""How odd statements lower. tests/include/emulator/device/ptx.cu checks what instructions compute."""

import random
import re
from pathlib import Path

import pytest

import porter
from porter.checker.ptx import cpp_name, lower_asm
from porter.checker.ptx_instructions import FORMS

DEVICE = Path(porter.__file__).parent / "include" / "emulator" / "device"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ('asm("mma.sync.aligned.m8n8k4.row.col.f64 %0;" : "=d"(x))', "mma.sync"),
        ('asm("min.xorsign.abs.f32 %0, %0, %0;" : "+f"(x))', "min.xorsign"),
        ('asm("bar.sync 1, 64;")', "bar.sync"),
        ('asm("mov.u32 %0, %%envreg3;" : "=r"(x))', "%envreg3"),
        ('asm("mov.u32 %0, declared_elsewhere;" : "=r"(x))', "declared_elsewhere"),
        ('asm("bra ELSEWHERE;")', "label"),
        ('asm("v_mov_b32 %0, 1" : "=v"(x))', "constraint"),
        ('asm("mov.u32 %0, 1" : "=r"(x))', "mov.u32"),
    ],
)
def test_what_is_not_understood_is_never_dropped(statement, cause):
    assert re.fullmatch(rf'porter_engine::unsupported\("[^"]*{cause}[^"]*"\)', lower_asm(statement))


def test_every_opcode_and_modifier_has_a_definition():
    headers = "".join(path.read_text() for path in DEVICE.glob("ptx*.h"))
    names = {name for opcode, form in FORMS.items() for name in (opcode, *form.modifiers.split())}
    assert [name for name in names if not re.search(rf"\b{cpp_name(name)}[(,]", headers)] == []


def test_damaged_statements_lower_to_one_line():
    whole = r"""asm("{ .reg .pred p; .reg .b16 t<2>; L: setp.lt.f32 p|_, %1, 1e3; mov.b32 {t0, t1}, 010;\n"
        "@!p ld.v2.u32 {%0, _}, [%2+-4]; @p bra L; }" : "=r"(a[i]) : "f"(c ? x : ns::y), "l"(p) : "memory")"""
    assert "unsupported" not in lower_asm(whole)
    chance = random.Random(1)
    for _ in range(3000):
        start = chance.randrange(len(whole))
        damaged = (
            whole[:start] + chance.choice(["", *'{}()[]",;:|%\\\n']) + whole[start + chance.randrange(4) :]
        )
        assert "\n" not in lower_asm(damaged)
