// What the vendors' compilers make known to every unit. All above the pragma is compiled once and cached.
#pragma once
#include "engine/kernel.h"

#include "device/all.h"
#include "runtime/all.h"

#pragma porter prelude_ends
