// Bringing a position within an axis, for each type of position in use.

#define Position int
#define ONE 1
#include "borders_position.glsl"
#if USES_WHOLE
#define Position ivec2
#define ONE ivec2(1, 0)
#include "borders_position.glsl"
#endif
