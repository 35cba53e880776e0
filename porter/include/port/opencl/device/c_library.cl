// The part of the C library that CUDA gives to kernels.

static SPACE void *porter_memcpy_SPACE_OTHER(SPACE void *to, OTHER const void *from, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) ((SPACE char *)to)[i] = ((OTHER const char *)from)[i];
    return to;
}

static SPACE void *porter_memset_SPACE(SPACE void *to, int value, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) ((SPACE char *)to)[i] = value;
    return to;
}

// A kernel can't stop itself, so the thread goes on. This is a macro as %s needs literals.
#define porter_assertion_failed(condition, file, line)                                                  \
    (void)printf("%s:%u: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,   \
                 (uint)get_group_id(0), (uint)get_group_id(1), (uint)get_group_id(2),                   \
                 (uint)get_local_id(0), (uint)get_local_id(1), (uint)get_local_id(2), condition)

// A kernel can't stop itself, so the thread goes on.
static void porter_trap(void) { printf("A kernel reached a trap.\n"); }
