// How often instances and devices are made and destroyed, and with what.
#include "runtime/instance.h"
#include "runtime/features.h"
#include "runtime/numbers.h"
#include "tests/drivers/pretence.h"

#include <string.h>

static atomic_int instances_made, instances_destroyed, device_calls, overlaps;
static bool loader_is_old, lists_portable_drivers;

WRAP(vkCreateInstance, VkResult, const VkInstanceCreateInfo *info,
     const VkAllocationCallbacks *host, VkInstance *made)
{
    bool is_asked = false,
         has_flag = info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++)
        is_asked |= strcmp(info->ppEnabledExtensionNames[index],
                           VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) == 0;
    cr_expect_eq(has_flag, is_asked);
    if (is_asked && loader_is_old)
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    lists_portable_drivers = is_asked;
    VkResult result = __real_vkCreateInstance(info, host, made);
    instances_made += result == VK_SUCCESS;
    return result;
}

WRAP(vkDestroyInstance, void, VkInstance instance, const VkAllocationCallbacks *host)
{
    instances_destroyed++;
    __real_vkDestroyInstance(instance, host);
}

WRAP(vkCreateDevice, VkResult, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
     const VkAllocationCallbacks *host, VkDevice *made)
{
    const char *kept[FEATURES_MAX_EXTENSIONS];
    VkDeviceCreateInfo real = *info;
    real.ppEnabledExtensionNames = kept;
    real.enabledExtensionCount = 0;
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++) {
        const char *name = info->ppEnabledExtensionNames[index];
        if (pretence.added_extension && strcmp(name, pretence.added_extension) == 0)
            enables_added_extension = true;
        else
            kept[real.enabledExtensionCount++] = name;
    }
    overlaps += device_calls++ > 0;
    VkResult result = __real_vkCreateDevice(physical, &real, host, made);
    device_calls--;
    return result;
}

WRAP(vkDestroyDevice, void, VkDevice device, const VkAllocationCallbacks *host)
{
    overlaps += device_calls++ > 0;
    __real_vkDestroyDevice(device, host);
    device_calls--;
}

static void *list_open_and_close(void *failures)
{
    for (int round = 0; round < 3; round++) {
        vke_device_list *list = NULL;
        vke_device *device = NULL, *none = NULL;
        *(atomic_int *)failures += vke_device_list_create(&list) != VKE_OK ||
                                   vke_device_open("d99", &none) != VKE_ERROR_NO_DEVICE ||
                                   vke_device_open(NULL, &device) != VKE_OK;
        vke_device_release(device);
        vke_device_list_release(list);
    }
    return NULL;
}

Test(instance, is_made_once_and_its_devices_one_at_a_time)
{
    pthread_t threads[4];
    atomic_int failures = 0;
    for (int index = 0; index < COUNT_OF(threads); index++)
        cr_assert_eq(pthread_create(&threads[index], NULL, list_open_and_close, &failures), 0);
    for (int index = 0; index < COUNT_OF(threads); index++)
        cr_assert_eq(pthread_join(threads[index], NULL), 0);
    cr_expect_eq(failures, 0);
    cr_expect_eq(instances_made, 1);
    cr_expect_eq(instances_destroyed, 0);
    cr_expect_eq(overlaps, 0);
}

static bool hides_devices;

WRAP(vkEnumeratePhysicalDevices, VkResult, VkInstance instance, uint32_t *count,
     VkPhysicalDevice *devices)
{
    return hides_devices ? VK_ERROR_INITIALIZATION_FAILED
                         : __real_vkEnumeratePhysicalDevices(instance, count, devices);
}

Test(instance, is_not_kept_while_it_has_no_device)
{
    vke_device_list *list = NULL;
    hides_devices = true;
    cr_expect_eq(vke_device_list_create(&list), VKE_ERROR_NO_DEVICE);
    hides_devices = false;
    MUST(vke_device_list_create(&list));
    cr_expect(instances_made == 2 && instances_destroyed == 1);
    vke_device_list_release(list);
}

Test(instance, lists_portable_drivers_where_the_loader_can)
{
    vke_device_release(open_pretender());
    cr_expect(lists_portable_drivers);
    instance_destroy_if_idle();
    loader_is_old = true;
    vke_device_release(open_pretender());
    cr_expect_not(lists_portable_drivers);
}
