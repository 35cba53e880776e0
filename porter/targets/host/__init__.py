"""Ports the host's side of a program by span edits, for targets whose kernels live in a file of their own.

Device code leaves the text, and each kernel stays as a stub with its signature. C++ itself therefore picks
overloads and deduces templates, and a table at the end of the unit ties each stub to its kernel.
"""
