#include "../../runtime/annotations.h"
