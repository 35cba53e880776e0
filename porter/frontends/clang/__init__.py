"""Reads a program's device code into source IR with libclang. No other package sees clang's types."""

from porter.frontends.clang.reading import Reading, read_program

__all__ = ["Reading", "read_program"]
