// vkeinsum inside a program that has its own Vulkan device. The program fills a buffer with
// particles, vkeinsum moves them in place and finds their centre, and the program copies that
// centre into a buffer of its own. A timeline semaphore orders the three; the host waits only at
// the end.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <vkeinsum_vulkan.h>

enum { PARTICLES = 3, MAX_FAMILIES = 16 };

struct particle {
    float position[3], mass, velocity[3], charge;
};

struct program {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkSemaphore timeline;
    vke_device *engine;
};

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
};

static const VkBufferUsageFlags usage = VKE_VULKAN_BUFFER_USAGE | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

// Takes a VkResult or a vke_status, for both of which 0 is success.
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if ((call) != 0) {                                                                         \
            (void)fprintf(stderr, "%s failed. %s\n", #call, vke_last_error());                     \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

static uint32_t find_compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    return family;
}

static void create_device(struct program *program, uint32_t family)
{
    VkPhysicalDeviceVulkan12Features version12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features version11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &version12};
    VkPhysicalDeviceFeatures core = {0};
    CHECK(vke_vulkan_request_features(program->physical, &core, &version11, &version12));

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &version11,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .pEnabledFeatures = &core};
    CHECK(vkCreateDevice(program->physical, &info, NULL, &program->device));
    vkGetDeviceQueue(program->device, family, 0, &program->queue);

    vke_vulkan_device_params params = {.struct_size = sizeof params,
                                       .physical_device = program->physical,
                                       .device = program->device,
                                       .create_info = &info,
                                       .queue = program->queue,
                                       .queue_family = family};
    CHECK(vke_vulkan_device_adopt(&params, &program->engine));
}

static void start(struct program *program)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &program->instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(program->instance, &count, &program->physical) < 0);
    uint32_t family = find_compute_family(program->physical);
    create_device(program, family);

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool(program->device, &pool, NULL, &program->pool));
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                       .pNext = &type};
    CHECK(vkCreateSemaphore(program->device, &semaphore, NULL, &program->timeline));
}

static struct buffer create_buffer(const struct program *program, VkDeviceSize size,
                                   VkMemoryPropertyFlags wanted)
{
    struct buffer buffer;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    CHECK(vkCreateBuffer(program->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetBufferMemoryRequirements(program->device, buffer.handle, &needs);
    vkGetPhysicalDeviceMemoryProperties(program->physical, &memory);
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           (!(needs.memoryTypeBits >> type & 1) ||
            (memory.memoryTypes[type].propertyFlags & wanted) != wanted))
        type++;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                       type};
    CHECK(vkAllocateMemory(program->device, &allocation, NULL, &buffer.memory));
    CHECK(vkBindBufferMemory(program->device, buffer.handle, buffer.memory, 0));
    return buffer;
}

static void destroy_buffer(const struct program *program, struct buffer buffer)
{
    vkDestroyBuffer(program->device, buffer.handle, NULL);
    vkFreeMemory(program->device, buffer.memory, NULL);
}

static VkCommandBuffer begin(const struct program *program)
{
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = program->pool,
                                        .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(program->device, &info, &commands));
    CHECK(vkBeginCommandBuffer(
        commands,
        &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return commands;
}

// Runs the commands once the timeline has reached `after`, and then moves it on by one.
static void submit(const struct program *program, VkCommandBuffer commands, uint64_t after)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const uint64_t done = after + 1;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &after, 1, &done};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         &values,
                         1,
                         &program->timeline,
                         &stage,
                         1,
                         &commands,
                         1,
                         &program->timeline};
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(program->queue, 1, &info, VK_NULL_HANDLE));
}

// One member of every particle, as a tensor of PARTICLES × 3.
static vke_tensor *wrap_member(const struct program *program, VkBuffer particles, size_t offset)
{
    vke_tensor *tensor = NULL;
    vke_vulkan_tensor_params params = {
        .struct_size = sizeof params,
        .buffer = particles,
        .offset = offset,
        .size = PARTICLES * sizeof(struct particle) - offset,
        .usage = usage,
        .dtype = VKE_F32,
        .rank = 2,
        .shape = (int64_t[]){PARTICLES, 3},
        .strides = (int64_t[]){sizeof(struct particle) / sizeof(float), 1},
    };
    CHECK(vke_vulkan_tensor_wrap(program->engine, &params, &tensor));
    return tensor;
}

// Queues one step of the particles between values 1 and 2 of the timeline, and returns their
// centre.
static vke_tensor *move_particles(const struct program *program, VkBuffer particles)
{
    vke_tensor *positions = wrap_member(program, particles, offsetof(struct particle, position));
    vke_tensor *velocities = wrap_member(program, particles, offsetof(struct particle, velocity));
    vke_tensor *centre = NULL;
    CHECK(vke_vulkan_wait(program->engine, program->timeline, 1));
    CHECK(vke_einsum_into("nd,nd->nd; a + 0.5 * b", 2, (vke_tensor *[]){positions, velocities},
                          positions));
    CHECK(vke_einsum("nd->d; mean(a)", 1, &positions, &centre));
    CHECK(vke_vulkan_signal(program->engine, program->timeline, 2));
    vke_tensor_release(positions);
    vke_tensor_release(velocities);
    return centre;
}

static void copy_for_host(const struct program *program, const vke_tensor *tensor, VkBuffer target)
{
    VkBuffer source = VK_NULL_HANDLE;
    VkBufferCopy region = {.size = (VkDeviceSize)vke_tensor_size(tensor) * sizeof(float)};
    CHECK(vke_vulkan_tensor_buffer(tensor, &source, &region.srcOffset));
    VkCommandBuffer commands = begin(program);
    vkCmdCopyBuffer(commands, source, target, 1, &region);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    submit(program, commands, 2);
}

int main(void)
{
    static const struct particle initial[PARTICLES] = {
        {{0, 0, 0}, 1, {6, 0, 0}, 0}, {{3, 0, 0}, 1, {0, 6, 0}, 0}, {{0, 6, 9}, 1, {0, 0, 6}, 0}};
    struct program program;
    start(&program);
    struct buffer particles =
        create_buffer(&program, sizeof initial, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    struct buffer result =
        create_buffer(&program, 3 * sizeof(float),
                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);

    VkCommandBuffer commands = begin(&program);
    vkCmdUpdateBuffer(commands, particles.handle, 0, sizeof initial, initial);
    submit(&program, commands, 0);
    vke_tensor *centre = move_particles(&program, particles.handle);
    copy_for_host(&program, centre, result.handle);

    CHECK(vkQueueWaitIdle(program.queue));
    const float *found = NULL;
    CHECK(vkMapMemory(program.device, result.memory, 0, VK_WHOLE_SIZE, 0, (void **)&found));
    printf("The centre is at (%g, %g, %g).\n", found[0], found[1], found[2]);
    // Division may be a few ulp off on a GPU.
    bool is_right = true;
    for (int axis = 0; axis < 3; axis++)
        is_right &= found[axis] > (float)axis + 1.999F && found[axis] < (float)axis + 2.001F;

    vke_tensor_release(centre);
    vke_device_release(program.engine);
    destroy_buffer(&program, particles);
    destroy_buffer(&program, result);
    vkDestroySemaphore(program.device, program.timeline, NULL);
    vkDestroyCommandPool(program.device, program.pool, NULL);
    vkDestroyDevice(program.device, NULL);
    vkDestroyInstance(program.instance, NULL);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
