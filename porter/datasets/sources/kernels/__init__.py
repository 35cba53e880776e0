"""Cuts each kernel out of its program, as a file that compiles alone.

No compiler runs. `flattening` joins a unit's files and settles its #ifs, `expansion` expands its macros, and
`outline` finds the declarations in the result. `launches` reads what the host says of a kernel, and `slicing`
copies the original text of all that the kernel reaches. A slip here costs a reject and never a wrong pair,
since the check runs the extracted file itself.
"""
