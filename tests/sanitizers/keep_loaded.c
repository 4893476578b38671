// The Vulkan loader unloads a driver with its last instance. LeakSanitizer would then take the
// driver's globals for leaks, and could no longer name the driver to match it with leaks.txt.
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
