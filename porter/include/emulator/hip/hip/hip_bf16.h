#include "../../device/bfloat16.h"
