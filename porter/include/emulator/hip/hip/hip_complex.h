#include "../../device/complex.h"
