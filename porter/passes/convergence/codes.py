"""The diagnostics about threads that meet. Each has a page in porter/pages."""

from porter.diagnostics import Kind

TANGLED = Kind("P0540", "error", "write the jump as a loop or an `if` in the original")
GRID_SYNC = Kind("P0541", "error", "split the kernel in two at this point")
ACROSS_BRANCHES = Kind("P0542", "warning", "move the call out of the branches in the original")
SPIN_WAIT = Kind("P0543", "warning", "split the kernel in two, or use an atomic that needs no waiting")
LOCKSTEP = Kind("P0544", "warning", "put __syncwarp() between the steps in the original")
