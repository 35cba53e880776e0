#include "../../runtime/versions.h"
