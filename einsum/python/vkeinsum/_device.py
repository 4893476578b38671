"""Devices."""

from __future__ import annotations

from typing import NamedTuple, NoReturn, TypeAlias

from . import _native
from ._dtypes import DTYPES, DType

__all__ = ["Device", "DeviceInfo", "Statistics", "devices", "get_device", "set_default_device"]

_KINDS = ("discrete", "integrated", "virtual", "cpu")


class DeviceInfo(NamedTuple):
    """What a device is. `selector` names it to `device=`, as in "d0"."""

    selector: str
    name: str
    driver: str
    kind: str
    memory_bytes: int
    dtypes: tuple[DType, ...]


class Statistics(NamedTuple):
    """A device's memory, and its counts since it was opened."""

    used_bytes: int
    peak_bytes: int
    reserved_bytes: int
    allocations: int
    shaders_compiled: int
    pipelines_created: int
    dispatches: int
    submits: int
    waits: int


def _info(facts: _native.DeviceFacts) -> DeviceInfo:
    selector, name, driver, kind, memory_bytes, names = facts
    dtypes = tuple(DTYPES[each] for each in ["bool", *names])
    return DeviceInfo(selector, name, driver, _KINDS[kind], memory_bytes, dtypes)


class Device:
    """An open device, which closes once it and its tensors are gone.

    `Device(selector)` opens one anew, with memory and statistics of its own, and its tensors mix
    with no other's. `get_device` gives the one that the whole process shares.
    """

    def __init__(self, selector: str | None = None) -> None:
        self._handle, facts = _native.open_device(selector)
        self.info = _info(facts)

    def __repr__(self) -> str:
        return f"<vkeinsum.Device {self.info.selector}: {self.info.name}>"

    def __str__(self) -> str:
        return self.info.selector

    def __reduce__(self) -> NoReturn:
        raise TypeError("an open device cannot be pickled or copied: pass its selector")

    def wait(self) -> None:
        """Returns once all queued work is done. Call it before you stop a clock."""
        _native.wait_for(self._handle)

    def trim(self) -> None:
        """Gives the memory that is pooled for reuse back to the driver."""
        _native.trim(self._handle)

    def statistics(self) -> Statistics:
        """The memory in use, and counts of compiles, dispatches and waits."""
        return Statistics(*_native.statistics(self._handle))


DeviceLike: TypeAlias = Device | str | None

# By selector. The default is under None.
_shared: dict[str | None, Device] = {}


def devices() -> list[DeviceInfo]:
    """The usable devices, best first. If there is none, the error says what to install."""
    return [_info(facts) for facts in _native.list_devices()]


def get_device(device: DeviceLike = None) -> Device:
    """The shared device of a selector such as "d0", opened at its first use.

    None is the default: that of `set_default_device`, else $VKE_DEVICE, else the best there is.
    """
    if isinstance(device, Device):
        return device
    if device not in _shared:
        # Threads that race here each open one, and all take the first to be stored.
        opened = Device(device)
        _shared.setdefault(device, _shared.setdefault(opened.info.selector, opened))
    return _shared[device]


def set_default_device(device: Device | str) -> None:
    """Chooses where work goes that names no device and has no tensor, for all threads."""
    _shared[None] = get_device(device)
