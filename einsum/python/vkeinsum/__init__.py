"""einsum on any GPU, through Vulkan.

`einsum` takes what `numpy.einsum` takes, and formulas besides. `asarray` makes a `Tensor`, which
stays on the device. docs/python.md is the manual.
"""

try:
    from ._native import version as __version__
except ImportError as error:
    raise ImportError(
        f"vkeinsum cannot load its library: {error}. It needs the Vulkan loader, a Vulkan driver, "
        "and the libraries that it was built with. On Debian and Ubuntu: "
        "apt-get install libvulkan1 mesa-vulkan-drivers libzip4 libjansson4"
    ) from error

from . import _einops, _indexing, _numpy, _printing, _transfer
from ._creation import *
from ._device import *
from ._dtypes import *
from ._einsum import *
from ._elementwise import *
from ._files import *
from ._gradient import *
from ._indexing import *
from ._order import *
from ._plan import *
from ._products import *
from ._reductions import *
from ._shapes import *
from ._tensor import *
from ._transfer import *
from ._tuning import *
