"""What no CUDA source reaches through the front end, or reaches only by chance."""

import struct

import pytest

from porter.ir import nodes as n
from porter.ir import types as t
from porter.ir.images import initial_bytes
from porter.ir.reporting import Unsupported
from porter.printing import layouts, literals
from porter.targets.opencl.dialect import OPENCL_C


def starting_as(value):
    return initial_bytes(n.Global(n.Variable("table", value.type, "global"), value))


def test_initial_values_follow_cs_arithmetic():
    def binary(operator, left, right, type_=t.INT32):
        return n.Binary(type_, operator, n.Literal(type_, left), n.Literal(type_, right))

    values = [binary("/", -7, 2), binary("%", -7, 2), n.Convert(t.INT32, binary("-", 0, 1, t.UINT32))]
    values.append(n.Convert(t.INT32, binary("/", -7, 2, t.FLOAT32)))
    assert struct.unpack("<5i", starting_as(n.Aggregate(t.Array(t.INT32, 5), values))) == (-3, -1, -1, -3, 0)
    with pytest.raises(Unsupported, match="table"):
        starting_as(binary("/", 1, 0))


def test_a_gap_that_no_alignment_explains_is_padded_and_an_overlap_refused():
    fields = [t.Field("first", t.INT32, 0), t.Field("second", t.INT32, 12)]
    slots = layouts.plan(t.Struct("Gaps", 24, 4, fields)).slots
    assert [(slot.field.offset, t.size_of(slot.field.type)) for slot in slots] == [
        (0, 4),
        (4, 8),
        (12, 4),
        (16, 8),
    ]
    fields[1].offset = 2
    with pytest.raises(Unsupported, match="second"):
        layouts.plan(t.Struct("Overlap", 8, 4, fields))


@pytest.mark.parametrize(
    ("value", "type_", "written", "spelled"),
    [
        (0.1, t.FLOAT32, "0.10", "0.10f"),
        (0.25, t.FLOAT32, "0.5", "0.25f"),
        (1 + 2**-24, t.FLOAT32, "1.0000000596046447755", "1.0f"),  # as a float, these digits round up
        (-(2**31), t.INT32, "-2147483648", "INT_MIN"),
        (-1, t.UINT32, "-1", "4294967295u"),
        (8, t.UINT64, "010ull", "010UL"),
    ],
)
def test_a_spelling_is_kept_only_if_it_gives_the_value(value, type_, written, spelled):
    assert literals.number(value, type_, written, OPENCL_C) == spelled
