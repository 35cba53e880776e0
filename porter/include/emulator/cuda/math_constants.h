#include "../device/math_constants.h"
