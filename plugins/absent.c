/* Stands for a plugin whose library the build did not find, so that the host can name it to whoever
 * asks for it. The build defines ABSENT_PROVIDERS. */
#include <perfhost/plugin.h>

#include "absent_providers.h"

PERFHOST_C_PLUGIN(ABSENT_PROVIDERS)
