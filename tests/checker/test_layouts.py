"""The emulator's reading of a struct decides which bytes are compared, and as what."""

SOURCE = """
#include <cstdio>
struct Tail { double d; char c; };
struct Nested { Tail tail; char after; double last; };
struct Derived : Tail { short s; };
struct __align__(16) Wide { float3 at; };
#pragma pack(push, 1)
struct Tight { char c; int i; };
#pragma pack(pop)
struct Filled { union { float f; int i; }; bool flag; };
struct Unfilled { union { char c; int i; } u; int n; };
struct Bits { unsigned low : 3, high : 5; };
struct Many { int numbers[31]; char last, beyond; };
struct Built { float re, im; Built() {} };
template <class T> void show() {
    const char* layout = porter_engine::layout_of<T>();
    puts(layout ? layout : "none");
}
int main() {
    show<float>(), show<float3>(), show<Nested>(), show<Derived>(), show<Wide>(), show<Tight>();
    show<Filled>(), show<Unfilled>(), show<Bits>(), show<Many>(), show<Built>();
}
"""


def test_fields_have_their_true_offsets_or_the_type_has_no_layout(emulate):
    assert emulate(SOURCE).stdout.split() == [
        "4:f4@0",
        "12:f4@0,f4@4,f4@8",
        "32:f8@0,i1@8,i1@16,f8@24",
        "24:f8@0,i1@8,i2@16",
        "16:f4@0,f4@4,f4@8",
        "5:i1@0,i4@1",
        "8:f4@0,u1@4",
        *["none"] * 4,
    ]
