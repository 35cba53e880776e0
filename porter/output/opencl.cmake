# Build with:  cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)

set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type")
set(CMAKE_CXX_FLAGS_RELEASE -O3 CACHE STRING "No NDEBUG, so that assertions stay as in the original")
set(CMAKE_C_FLAGS_RELEASE -O3 CACHE STRING "No NDEBUG, so that assertions stay as in the original")

project(port LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
link_libraries(OpenCL::OpenCL Threads::Threads)

# The assembler embeds each program's .cl file, and looks for it here.
add_compile_options(-Xassembler "-I${PROJECT_SOURCE_DIR}")
