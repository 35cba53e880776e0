"""The typed, structured form of device code that OpenCL, Metal and the CPU target share.

The front end gives *source* IR, in which C++'s references, constructors and temporaries remain. The passes
turn it into *lowered* IR, which is C with address spaces. Nodes that only the first may hold say so.
"""
