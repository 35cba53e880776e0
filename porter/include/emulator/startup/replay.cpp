// This part is linked last, so it starts after the program's kernels and device variables have registered.
#include "../engine/host.h"

[[maybe_unused]] static const bool runs_main = (porter_engine::replay_if_asked(), true);
