"""Lowered IR as the text of a C-family language. A `Dialect` holds all that differs between languages."""
