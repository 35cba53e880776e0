#include "../device/half.h"
