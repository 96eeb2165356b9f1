// Passes for the Vulkan loader at OMP_STAND_IN_LOADER, and fails the call that OMP_STAND_IN_FAIL
// asks for as `call:N`. It counts the calls that give a result code.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FALLIBLE(X)                                                                              \
    X(vkEnumerateInstanceVersion) X(vkCreateInstance) X(vkEnumeratePhysicalDevices)              \
    X(vkEnumerateDeviceExtensionProperties) X(vkCreateDevice) X(vkCreateSemaphore)               \
    X(vkCreateCommandPool) X(vkAllocateCommandBuffers) X(vkCreatePipelineLayout)                 \
    X(vkCreateBuffer) X(vkAllocateMemory) X(vkBindBufferMemory) X(vkMapMemory)                   \
    X(vkCreateShaderModule) X(vkCreateComputePipelines) X(vkBeginCommandBuffer)                  \
    X(vkEndCommandBuffer) X(vkQueueSubmit) X(vkWaitSemaphores)

enum { VK_ERROR_UNKNOWN = -13 };

// None of them has more parameters, or one that is passed in another way.
#define PARAMETERS uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f
typedef int Fallible(PARAMETERS);
typedef void *Finder(void *owner, const char *name);

static int call(const char *name, Fallible *real, PARAMETERS) {
    static _Atomic unsigned calls;
    unsigned nth = 0;
    sscanf(getenv("OMP_STAND_IN_FAIL"), "call:%u", &nth);
    if (++calls != nth) return real(a, b, c, d, e, f);
    fprintf(stderr, "stand-in driver: failing %s\n", name);
    // A device whose wait fails is lost, and runs nothing more.
    if (!strcmp(name, "vkWaitSemaphores")) real(a, b, c, d, e, f);
    return VK_ERROR_UNKNOWN;
}

#define WRAP(NAME)                \
    static Fallible *real_##NAME; \
    static int wrapped_##NAME(PARAMETERS) { return call(#NAME, real_##NAME, a, b, c, d, e, f); }
FALLIBLE(WRAP)

static Finder *real_device_finder;
static void *find_for_device(void *device, const char *name);

static void *replace(const char *name, void *real) {
    if (!real) return real;
#define REPLACE(NAME) if (!strcmp(name, #NAME)) return real_##NAME = real, wrapped_##NAME;
    FALLIBLE(REPLACE)
    if (!strcmp(name, "vkGetDeviceProcAddr")) return real_device_finder = real, find_for_device;
    return real;
}

static void *find_for_device(void *device, const char *name) {
    return replace(name, real_device_finder(device, name));
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Finder *real = dlsym(dlopen(getenv("OMP_STAND_IN_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr");
    return replace(name, real(instance, name));
}
