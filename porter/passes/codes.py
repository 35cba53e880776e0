"""The diagnostics of the passes. Each has a page in porter/pages."""

from porter.diagnostics import Kind

RECURSION = Kind("P0520", "error", "rewrite it as a loop, with an array as its stack if it needs one")
FUNCTION_POINTER = Kind("P0521", "error", "call the function by name, or pass it as a template argument")
INITIAL_VALUE = Kind("P0522", "error", "give it plain numbers, or set it from the host or in a kernel")
ADDRESS_SPACE = Kind("P0523", "error", "keep an index in place of the pointer")
SELF_POINTER = Kind("P0524", "error", "declare a variable with this constructor, and pass it by reference")
BIT_FIELD = Kind("P0525", "error", "write it as statements that each assign one bit-field")
