// Loaded ahead of Oclgrind, whose API writes to thread-local objects. `exit` destroys those of the main thread
// before it runs exit handlers, where a port and its tracer still make calls. So they are kept alive.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* library) noexcept {
    if (syscall(SYS_gettid) == getpid()) return 0;
    const auto next = reinterpret_cast<decltype(&__cxa_thread_atexit)>(dlsym(RTLD_NEXT, "__cxa_thread_atexit"));
    return next ? next(destroy, object, library) : 0;
}
