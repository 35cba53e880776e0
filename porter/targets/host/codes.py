"""The diagnostics about host code. Each has a page in porter/pages."""

from porter.diagnostics import Kind

NO_COUNTERPART = Kind("P0570", "error", "rewrite this part by hand, then remove PORTER_REFUSED")
NO_HEADER = Kind("P0571", "error", "port the code that uses it by hand, then remove the #error")
NEEDS_CXX = Kind("P0572", "error", "compile this file as C++ and translate again")
UNREADABLE_KERNEL = Kind("P0573", "error", "write the kernel's name and parameters out, or launch it by name")
UNNAMED_TYPE = Kind("P0574", "error", "declare the type outside functions, or use a functor")
ASSUMED_PROPERTY = Kind("P0575", "warning", "don't trust what the program prints or decides from it")
