#include "porter_cuda.h"
