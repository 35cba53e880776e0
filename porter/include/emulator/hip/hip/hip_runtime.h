// AMD's header brings these in, even for a unit without device code.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <cstdint>
#endif

#include "../../runtime/all.h"
