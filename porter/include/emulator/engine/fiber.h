// Stacks to run device threads on. The switch is our own because swapcontext makes a system call.
#pragma once

namespace porter_engine {

// A suspended stack, named by its stack pointer.
using Context = void*;

// A new stack that calls `entry`, which must not return, when it is first switched to.
Context make_context(void (*entry)());

extern "C" void porter_switch_context(Context* suspended, Context resumed);

}  // namespace porter_engine
