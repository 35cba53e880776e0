#include "../runtime/annotations.h"
