#include "../../device/groups.h"
