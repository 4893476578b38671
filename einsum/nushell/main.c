// nu_plugin_vulkan_matrix: the `vulkan matrix` commands for Nushell.
#include "commands/commands.h"
#include "commands/devices.h"
#include "commands/resident.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    if (count != 2 || strcmp(arguments[1], "--stdio") != 0) {
        fprintf(stderr,
                "This is vkeinsum %s as a plugin for Nushell. In Nushell, run:\n"
                "    plugin add %s\n    plugin use vulkan_matrix\n",
                vke_version(), arguments[0]);
        return 2;
    }
    static const struct command *const groups[] = {device_commands,
                                                   conversion_commands,
                                                   file_commands,
                                                   creation_commands,
                                                   arithmetic_commands,
                                                   reduction_commands,
                                                   row_commands,
                                                   shape_commands,
                                                   block_commands,
                                                   einsum_commands,
                                                   tuning_commands,
                                                   archive_commands,
                                                   binary_commands,
                                                   show_commands,
                                                   glossary_commands,
                                                   gather_commands,
                                                   order_commands,
                                                   window_commands,
                                                   NULL};
    bool is_served = connection_serve(&(struct plugin){vke_version(), groups, serve_value});
    resident_release_all();
    devices_close();
    return is_served ? 0 : 1;
}
