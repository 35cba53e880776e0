// The host API of the dialect. It stands alone, for C and C++ units that hold no device code.
#pragma once

#include "../engine/markers.h"
#include "execution.h"
#include "graphs.h"
#include "memory.h"
#include "properties.h"
#include "versions.h"

#ifdef __cplusplus
#include "overloads.h"
#if __has_include("textures.h")
#include "textures.h"
#endif
#endif
