#include "../../device/legacy_bfloat16.h"
