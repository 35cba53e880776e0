#include "../device/groups.h"
