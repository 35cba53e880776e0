#include "../../runtime/all.h"
