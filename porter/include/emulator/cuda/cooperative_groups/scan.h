#include "../../device/group_algorithms.h"
