// What device code can use without including anything.
#pragma once
#include "vector_types.h"
#include "warp.h"
