// What device code can use without including anything.
#pragma once
// nvcc makes these visible to every program.
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

#include "amd_builtins.h"
#include "atomics.h"
#include "control.h"
#include "float_intrinsics.h"
#include "integer_intrinsics.h"
#include "math_functions.h"
#include "memory.h"
#include "ptx.h"
#include "simd_intrinsics.h"
#include "vector_types.h"
#include "hip_coordinates.h"
#include "warp.h"

// Programs count on glibc for this name, which macOS lacks.
using ulong = unsigned long;
