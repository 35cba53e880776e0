// Each thread copies its share at once, so the copy is complete when the group next waits.
#pragma once
#pragma clang system_header
#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
    for (size_t i = group.thread_rank(); i < bytes; i += group.size())
        ((char*)to)[i] = ((const char*)from)[i];
}

template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
    for (size_t i = group.thread_rank(); i < room && i < count; i += group.size()) to[i] = from[i];
}

template <class Group> __device__ void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> __device__ void wait_prior(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
