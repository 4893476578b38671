#include "commands/devices.h"

#include "commands/commands.h"
#include "commands/progress.h"

#include <stdlib.h>

#define CONFIGURATION "$env.config.plugins.vulkan_matrix"

// Vulkan is left alone until a command needs it. Once set, the list and its entries never change.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static vke_device_list *list;
static vke_device **opened; // for each in the list, a place for it and one for it as a GPU

static bool find_devices(struct call *call)
{
    pthread_mutex_lock(&lock);
    vke_status status = list ? VKE_OK : vke_device_list_create(&list);
    if (list && !opened)
        opened = calloc(2 * (size_t)vke_device_list_count(list) + 1, sizeof(vke_device *));
    bool has_places = opened != NULL;
    pthread_mutex_unlock(&lock);
    return succeeded(call, status) && (has_places || refuse_memory(call));
}

// The suffix changes nothing on a GPU, which must not be opened twice.
static bool open_listed(struct call *call, int index, bool as_gpu, vke_device **device)
{
    const vke_device_info *info = vke_device_list_get(list, index);
    as_gpu &= info->kind == VKE_DEVICE_CPU;
    vke_device **place = &opened[2 * index + as_gpu];
    vke_status status = VKE_OK;
    pthread_mutex_lock(&lock);
    if (!*place) {
        status = vke_device_open(
            as_gpu ? call_print(call, "%s:gpu", info->selector) : info->selector, place);
        if (status == VKE_OK)
            status = vke_device_set_progress(*place, report_progress, NULL);
    }
    *device = *place;
    pthread_mutex_unlock(&lock);
    return succeeded(call, status);
}

void devices_close(void)
{
    for (int index = 0; opened && index < 2 * vke_device_list_count(list); index++)
        vke_device_release(opened[index]);
    free(opened);
    vke_device_list_release(list);
}

// The flag of that name, else the configuration's field. Nothing if neither is set.
static bool find_setting(struct call *call, const char *name, struct value *setting)
{
    const struct value *found = call_flag(call, name);
    struct value configuration = {VALUE_NOTHING};
    if (!found) {
        TRY(call_ask(call, "GetPluginConfig", NULL, &configuration));
        found = value_field(&configuration, name);
    }
    *setting = found ? *found : (struct value){VALUE_NOTHING};
    if ((configuration.kind == VALUE_NOTHING || configuration.kind == VALUE_RECORD) &&
        (setting->kind == VALUE_NOTHING || setting->kind == VALUE_STRING))
        return true;
    return refuse(call, call->head, "Invalid configuration",
                  CONFIGURATION " must be a record of strings, such as {device: d0, dtype: f32}");
}

bool choose_device(struct call *call, vke_device **device)
{
    struct value name;
    TRY(find_setting(call, "device", &name));
    if (name.kind == VALUE_NOTHING)
        TRY(call_ask(call, "GetEnvVar", "VKE_DEVICE", &name));
    TRY(find_devices(call));
    if (name.kind != VALUE_STRING || name.count == 0)
        return open_listed(call, 0, false, device);
    size_t length = strcspn(name.text, ":");
    bool as_gpu = name.text[length] != '\0';
    if (as_gpu && strcmp(name.text + length, ":gpu") != 0)
        return refuse(call, name.span, "No such device", "there is no device '%s'", name.text) ||
               advise(call, "the only suffix is ':gpu', which has a CPU driver treated as a GPU");
    const char *known = "";
    for (int index = 0; index < vke_device_list_count(list); index++) {
        const vke_device_info *info = vke_device_list_get(list, index);
        if (length == 0 ||
            (strncmp(info->selector, name.text, length) == 0 && !info->selector[length]))
            return open_listed(call, index, as_gpu, device);
        known =
            call_print(call, "%s%s%s (%s)", known, index ? ", " : "", info->selector, info->name);
    }
    return refuse(call, name.span, "No such device", "there is no device '%s'", name.text) ||
           advise(call, "the devices are: %s", known);
}

bool choose_placement(struct call *call, struct placement *placement)
{
    struct value name;
    placement->dtype = VKE_F64;
    TRY(find_setting(call, "dtype", &name));
    TRY(name.kind == VALUE_NOTHING || dtype_from(call, &name, &placement->dtype));
    TRY(choose_device(call, &placement->device));
    const vke_device_info *info = vke_device_get_info(placement->device);
    if (info->dtypes >> placement->dtype & 1)
        return true;
    const char *instead = dtype_is_integer(placement->dtype) ? "i32" : "f32";
    if (dtype_is_complex(placement->dtype))
        instead = "c64";
    return refuse(call, name.span, "Unsupported dtype", "%s (%s) has no %s: pass --dtype %s",
                  info->selector, info->name, vke_dtype_name(placement->dtype), instead) ||
           advise(call, "or make that the default: " CONFIGURATION " = {dtype: %s}", instead);
}

struct placement placement_of(const vke_tensor *tensor)
{
    return (struct placement){vke_tensor_device(tensor), vke_tensor_dtype(tensor)};
}

const char *device_selector(const vke_tensor *tensor)
{
    return vke_device_get_info(vke_tensor_device(tensor))->selector;
}

bool complete_device(struct call *call, struct value *choices)
{
    TRY(find_devices(call) && call_open_record(call, vke_device_list_count(list), choices));
    for (int index = 0; index < vke_device_list_count(list); index++) {
        const vke_device_info *info = vke_device_list_get(list, index);
        value_add_field(choices, info->selector, value_string(info->name));
    }
    return true;
}

static struct value bytes_in_use(int index)
{
    struct value used = {VALUE_FILESIZE};
    for (int place = 2 * index; place < 2 * index + 2; place++) {
        vke_device_statistics statistics = {.struct_size = sizeof statistics};
        pthread_mutex_lock(&lock);
        vke_device *device = opened[place];
        pthread_mutex_unlock(&lock);
        if (device && vke_device_get_statistics(device, &statistics) != VKE_OK)
            return (struct value){VALUE_NOTHING};
        used.integer += (int64_t)statistics.used_bytes;
    }
    return used;
}

static bool describe_device(struct call *call, int index, struct value *row)
{
    static const char *const kinds[] = {"discrete", "integrated", "virtual", "cpu"};
    const vke_device_info *info = vke_device_list_get(list, index);
    struct value dtypes;
    TRY(call_list(call, __builtin_popcount(info->dtypes), &dtypes));
    struct value *next = dtypes.items;
    for (vke_dtype dtype = 0; vke_dtype_name(dtype); dtype++)
        if (info->dtypes >> dtype & 1)
            *next++ = value_string(vke_dtype_name(dtype));
    return CALL_RECORD(
        call, row, {"device", value_string(info->selector)}, {"name", value_string(info->name)},
        {"kind", value_string(kinds[info->kind])},
        {"memory", {VALUE_FILESIZE, .integer = (int64_t)info->memory_bytes}},
        {"used", bytes_in_use(index)}, {"dtypes", dtypes}, {"driver", value_string(info->driver)});
}

static bool run_devices(struct call *call, struct value *result)
{
    TRY(find_devices(call));
    TRY(call_list(call, vke_device_list_count(list), result));
    for (uint32_t index = 0; index < result->count; index++)
        TRY(describe_device(call, (int)index, &result->items[index]));
    return true;
}

static bool run_help(struct call *call, struct value *result)
{
    return call_ask(call, "GetHelp", NULL, result);
}

const struct command device_commands[] = {
    {.name = "vulkan matrix",
     .description = "Matrices and tensors on any Vulkan device.",
     .details = "Where a subcommand takes a matrix, it also takes a number, nested lists or a "
                "table.\nThe default device and dtype are set in " CONFIGURATION ".",
     .search_terms = "gpu tensor ndarray linear-algebra",
     .input = TYPE_NOTHING,
     .output = TYPE_STRING,
     .examples = {{"Show this help", "vulkan matrix | str contains einsum", "true"}},
     .run = run_help},
    {.name = "vulkan matrix devices",
     .description = "List the Vulkan devices, best first.",
     .details = "`used` is the memory that this plugin's matrices hold.",
     .search_terms = "gpu hardware driver memory",
     .input = TYPE_NOTHING,
     .output = TYPE_TABLE,
     .examples = {{"See what is told of each device", "vulkan matrix devices | columns",
                   "[device name kind memory used dtypes driver]"}},
     .run = run_devices},
    {0},
};
