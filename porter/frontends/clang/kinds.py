"""The numbers by which libclang's stable C interface tells its cursors, types and operators apart."""

from typing import Final


class Decl:
    UNEXPOSED: Final = 1
    STRUCT: Final = 2
    UNION: Final = 3
    CLASS: Final = 4
    ENUM: Final = 5
    FIELD: Final = 6
    ENUMERATOR: Final = 7
    FUNCTION: Final = 8
    VARIABLE: Final = 9
    PARAMETER: Final = 10
    TYPEDEF: Final = 20
    METHOD: Final = 21
    NAMESPACE: Final = 22
    LINKAGE: Final = 23
    CONSTRUCTOR: Final = 24
    DESTRUCTOR: Final = 25
    CONVERSION: Final = 26
    TYPE_PARAMETER: Final = 27
    VALUE_PARAMETER: Final = 28
    TEMPLATE_PARAMETER: Final = 29
    FUNCTION_TEMPLATE: Final = 30
    CLASS_TEMPLATE: Final = 31
    PARTIAL_SPECIALIZATION: Final = 32
    TYPE_ALIAS: Final = 36
    UNIT: Final = 350
    FRIEND: Final = 603

    RECORDS: Final = frozenset((STRUCT, UNION, CLASS))
    FUNCTIONS: Final = frozenset((FUNCTION, METHOD, CONSTRUCTOR, DESTRUCTOR, CONVERSION))


class Ref:
    MEMBER: Final = 47
    VARIABLE: Final = 50


class Expr:
    UNEXPOSED: Final = 100
    NAME: Final = 101
    MEMBER: Final = 102
    CALL: Final = 103
    INTEGER: Final = 106
    FLOATING: Final = 107
    STRING: Final = 109
    CHARACTER: Final = 110
    PARENTHESES: Final = 111
    UNARY: Final = 112
    SUBSCRIPT: Final = 113
    BINARY: Final = 114
    COMPOUND_ASSIGNMENT: Final = 115
    CONDITIONAL: Final = 116
    C_CAST: Final = 117
    COMPOUND_LITERAL: Final = 118
    LIST: Final = 119
    STATEMENTS: Final = 121
    GNU_NULL: Final = 123
    STATIC_CAST: Final = 124
    DYNAMIC_CAST: Final = 125
    REINTERPRET_CAST: Final = 126
    CONST_CAST: Final = 127
    FUNCTIONAL_CAST: Final = 128
    TYPEID: Final = 129
    BOOL: Final = 130
    NULLPTR: Final = 131
    THIS: Final = 132
    THROW: Final = 133
    NEW: Final = 134
    DELETE: Final = 135
    SIZEOF: Final = 136
    SIZEOF_PACK: Final = 143
    LAMBDA: Final = 144
    CONCEPT: Final = 153
    REQUIRES: Final = 154
    BIT_CAST: Final = 280

    CASTS: Final = frozenset((C_CAST, STATIC_CAST, REINTERPRET_CAST, CONST_CAST, FUNCTIONAL_CAST))


class Stmt:
    UNEXPOSED: Final = 200
    LABEL: Final = 201
    BLOCK: Final = 202
    CASE: Final = 203
    DEFAULT: Final = 204
    IF: Final = 205
    SWITCH: Final = 206
    WHILE: Final = 207
    DO: Final = 208
    FOR: Final = 209
    GOTO: Final = 210
    CONTINUE: Final = 212
    BREAK: Final = 213
    RETURN: Final = 214
    ASSEMBLY: Final = 215
    RANGE_FOR: Final = 225
    EMPTY: Final = 230
    DECLARATIONS: Final = 231


class Attr:
    ANNOTATION: Final = 406
    CONSTANT: Final = 412
    DEVICE: Final = 413
    GLOBAL: Final = 414
    HOST: Final = 415
    SHARED: Final = 416
    ALIGNED: Final = 441


class Types:
    INVALID: Final = 0
    VOID: Final = 2
    BOOL: Final = 3
    LONG_DOUBLE: Final = 23
    NULLPTR: Final = 24
    DEPENDENT: Final = 26
    POINTER: Final = 101
    RECORD: Final = 105
    ENUM: Final = 106
    FUNCTION: Final = 111
    ARRAY: Final = 112
    OPEN_ARRAY: Final = 114

    UNSIGNED: Final = frozenset((5, 6, 7, 8, 9, 10, 11))
    SIGNED: Final = frozenset((4, 13, 14, 15, 16, 17, 18, 19))  # with plain `char`, whatever the host's is
    FLOATING: Final = frozenset((21, 22))
    REFERENCES: Final = frozenset((103, 104))
    ARRAYS: Final = frozenset((ARRAY, OPEN_ARRAY))


class Argument:
    TYPE: Final = 1
    INTEGRAL: Final = 4
    PACK: Final = 8


BINARY_OPERATORS: Final = (
    "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,".split()
)
UNARY_OPERATORS: Final = "? x++ x-- ++ -- & * + - ~ ! __real __imag __extension__ co_await".split()
MACRO_DEFINITION: Final = 501
