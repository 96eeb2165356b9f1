// With this as LD_AUDIT, the loader finds no GPU library in the system's own folders.

#define _GNU_SOURCE
#include <link.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char *la_objsearch(const char *path, uintptr_t *cookie, unsigned origin) {
    int is_driver = strstr(path, "/libamd") || strstr(path, "/libcuda") || strstr(path, "/libvulkan");
    int is_installed = origin & (LA_SER_CONFIG | LA_SER_DEFAULT) || strstr(path, "/opt/rocm") == path;
    return is_driver && is_installed ? 0 : (char *)path;
}
