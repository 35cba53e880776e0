#include "../runtime/all.h"
