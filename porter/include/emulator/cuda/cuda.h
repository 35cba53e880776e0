#include <stdlib.h>

#include "../runtime/driver.h"
