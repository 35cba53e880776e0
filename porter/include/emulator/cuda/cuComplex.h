#include "../device/complex.h"
