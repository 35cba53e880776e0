// The grid as a cooperative group. Only its barrier comes from HIP.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>

#include "groups.h"

namespace porter {
namespace cg {

class grid_group {
    using Count = unsigned long long;

public:
    __device__ bool is_valid() const { return ::cooperative_groups::this_grid().is_valid(); }
    __device__ void sync() const { ::cooperative_groups::this_grid().sync(); }
    __device__ static dim3 block_index() { return thread_block::group_index(); }
    __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    __device__ static dim3 group_dim() { return dim_blocks(); }
    __device__ static Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
    __device__ static Count num_threads() { return num_blocks() * thread_block::size(); }
    __device__ static Count size() { return num_threads(); }
    __device__ static Count block_rank() {
        return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    __device__ static Count thread_rank() { return block_rank() * thread_block::size() + rank_in_block(); }
};

__device__ inline grid_group this_grid() { return grid_group(); }

}  // namespace cg
}  // namespace porter
