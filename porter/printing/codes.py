"""The diagnostics of printing, and of the pipeline around it. Each has a page in porter/pages."""

from porter.diagnostics import Kind

REPEATED_EFFECTS = Kind("P0560", "error", "put the argument's value in a variable first")
NO_SPELLING = Kind("P0561", "error", "write this part by hand in the port, then remove the #error")
LAYOUT = Kind("P0562", "error", "add a member that fills the end of the base class")
SHIFT = Kind("P0564", "warning", "shift by less than the type's width, or use a wider type")
NO_KERNELS = Kind("P0565", "error", "name an instantiation with --kernel 'NAME<ARGUMENTS>'")
TOO_DEEP = Kind("P0566", "error", "split the long expression, or the long chain of `else if`")
INTERNAL = Kind("P0569", "error", "this is a fault in porter; PORTER_TRACEBACK=1 shows where it lies")
