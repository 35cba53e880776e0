#include "../runtime/library_types.h"
