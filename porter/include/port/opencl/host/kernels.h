// The kernel table. On the host a kernel is a stub with its signature, whose address finds its row.
#pragma once

// Puts the file into the program as it is compiled. The assembler looks in the current folder and on -Wa,-I.
#ifdef __APPLE__
#define PORTER_CONSTANT_SECTION "__TEXT,__const"
#else
#define PORTER_CONSTANT_SECTION ".rodata"
#endif
#define PORTER_EMBED_KERNELS(file_name, features)                                           \
    __asm__(".pushsection " PORTER_CONSTANT_SECTION "\n.globl porter_kernel_text\n"         \
            "porter_kernel_text:\n.incbin \"" file_name "\"\n.byte 0\n.popsection");        \
    extern const porter::DeviceCode porter_device_code{file_name, porter_kernel_text, features}
extern const char porter_kernel_text[] __asm__("porter_kernel_text");
extern const porter::DeviceCode porter_device_code;

// Runs before the program's own constructors, which may launch kernels.
#define PORTER_KERNEL_TABLE                                          \
    static void porter_add_rows();                                   \
    [[gnu::constructor(101)]] static void porter_add_table() {       \
        porter::use_device_code(porter_device_code);                 \
        porter_add_rows();                                           \
    }                                                                \
    static void porter_add_rows()

namespace porter {

inline void use_device_code(const DeviceCode& code) { runtime().code = code; }

// One that the kernel takes after those of the source: a variable's storage, or local memory.
struct HiddenArgument {
    void* (*storage_of)(const char* variable);
    const char* variable;
    size_t bytes_per_thread;  // 0 for the dynamic shared memory that the launch asks for
};

struct Kernel {
    struct Parameter {
        size_t bytes;
        bool is_pointer;
    };
    const void* stub;
    const char *name, *source_name;
    std::vector<Parameter> parameters;
    std::vector<HiddenArgument> hidden{};
    size_t most_threads = 1024, most_dynamic_bytes = 48 << 10;
    int features = 0;
    bool uses_warps = false;
    void (*capture)(bool begins) = nullptr;
    struct Built {
        cl_kernel handle;
        size_t most_threads, local_bytes;
    } builds[2] = {};  // without and with sub-groups

    Kernel& with_hidden(HiddenArgument argument) { return hidden.push_back(argument), *this; }
    Kernel& with_threads_up_to(size_t threads) { return most_threads = threads, *this; }
    Kernel& with_features(int needed) { return features = needed, *this; }
    Kernel& with_warps() { return uses_warps = true, *this; }
    Kernel& with_output(void (*capturer)(bool)) { return capture = capturer, *this; }
};
inline std::vector<Kernel>& kernels() {
    static auto* const all = new std::vector<Kernel>;
    return *all;
}

inline HiddenArgument variable_argument(const char* name) {
    return {[](const char* wanted) -> void* { return stored_variable(wanted).storage; }, name, 0};
}

inline HiddenArgument dynamic_shared_argument() { return {nullptr, nullptr, 0}; }

inline HiddenArgument scratch_argument(size_t bytes_per_thread) { return {nullptr, nullptr, bytes_per_thread}; }

template <class Type> inline Kernel::Parameter parameter_for() {
    return {sizeof(Type), std::is_pointer<Type>::value && !std::is_function<std::remove_pointer_t<Type>>::value};
}

template <class... Parameters> inline std::vector<Kernel::Parameter> parameters_of(void (*)(Parameters...)) {
    return {parameter_for<std::conditional_t<std::is_reference<Parameters>::value, void*, Parameters>>()...};
}

// `name` is the kernel's in the .cl file.
template <class Signature> inline Kernel& add_kernel(Signature* stub, const char* name, const char* source_name = 0) {
    if (!source_name) source_name = name;
    return kernels().emplace_back(Kernel{(const void*)stub, name, source_name, parameters_of(stub)});
}

inline Kernel& kernel_for(const void* stub, const char* description = "a function given to the runtime") {
    for (Kernel& kernel : kernels())
        if (kernel.stub == stub) return kernel;
    stop(1, "the kernel table has no row for %s; translate again with the options of this build", description);
}

inline const Kernel::Built& built_kernel(Kernel& kernel, bool with_subgroups) {
    Kernel::Built& built = kernel.builds[with_subgroups];
    if (built.handle) return built;
    built.handle = clCreateKernel(built_program(with_subgroups), kernel.name, nullptr);
    if (!built.handle) stop(1, "%s has no kernel %s", runtime().code.file_name, kernel.name);
    cl_uint count = 0;
    clGetKernelInfo(built.handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    if (count != kernel.parameters.size() + kernel.hidden.size())
        stop(1, "%s takes %u arguments in %s, but not in the table", kernel.name, count, runtime().code.file_name);
    cl_ulong local_bytes = 0;
    const auto ask = [&](cl_kernel_work_group_info property, auto& value) {
        must(clGetKernelWorkGroupInfo(built.handle, runtime().device, property, sizeof value, &value, 0), "ask");
    };
    ask(CL_KERNEL_WORK_GROUP_SIZE, built.most_threads);
    ask(CL_KERNEL_LOCAL_MEM_SIZE, local_bytes);
    built.local_bytes = local_bytes;
    return built;
}

}  // namespace porter
