#include "../runtime/driver.h"
