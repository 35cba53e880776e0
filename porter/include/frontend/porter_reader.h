// The prelude as the front end reads it. libclang shows the arguments of an annotation, and of no other
// attribute, so the qualifiers whose arguments matter become annotations.
#include "porter_cuda.h"

#undef __launch_bounds__
#define __launch_bounds__(...) __attribute__((annotate("launch_bounds", __VA_ARGS__)))
