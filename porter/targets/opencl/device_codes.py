"""The diagnostics about CUDA's device library. Each has a page in porter/pages."""

from porter.diagnostics import Kind

NO_COUNTERPART = Kind("P0550", "error", "write this part by hand in the port, then remove the #error")
WEAKER = Kind("P0551", "warning", "check that the program does not rely on it")
FORMAT = Kind("P0552", "error", "use a literal format, with numbers and literal strings as its arguments")
DOUBTFUL_FORMAT = Kind("P0553", "warning", "make the format and its arguments agree")
