#include "../../device/half.h"
