// The host API of the dialect. It stands alone, for C and C++ units that hold no device code.
#pragma once
// Programs count on the vendors' headers to bring these in.
#include <ctype.h>
#include <limits.h>

#include "../engine/markers.h"
#include "execution.h"
#include "graphs.h"
#include "library_types.h"
#include "memory.h"
#include "properties.h"
#include "versions.h"

#ifdef PORTER_DIALECT_HIP
#include "driver.h"
#endif

#ifdef __cplusplus
#include <limits>
#include <utility>

#include "overloads.h"
#if __has_include("textures.h")
#include "textures.h"
#endif
#endif
