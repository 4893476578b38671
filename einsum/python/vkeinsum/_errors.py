"""The library's failures as Python's exceptions."""

from typing import NoReturn

# By vke_status. Any other is a RuntimeError.
_LIMIT = 5
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    2: ValueError,
    3: ValueError,
    4: TypeError,
    _LIMIT: ValueError,
    6: TypeError,
    8: MemoryError,
    10: OSError,
    13: IndexError,
}
_CHARACTERS_AROUND = 60


def _underlined(spec: bytes, start: int, end: int) -> str:
    before, blamed, after = (
        part.decode(errors="replace") for part in (spec[:start], spec[start:end], spec[end:])
    )
    if len(before) > _CHARACTERS_AROUND:
        before = "…" + before[-_CHARACTERS_AROUND:]
    blamed = blamed[: 2 * _CHARACTERS_AROUND]
    shown = (before + blamed + after[:_CHARACTERS_AROUND]).translate({9: " ", 10: " ", 13: " "})
    return f"\n    {shown}\n    {' ' * len(before)}{'^' * max(len(blamed), 1)}"


def raise_error(status: int, message: str, spec: bytes | None, start: int, end: int) -> NoReturn:
    """Called by the native module. The bytes of `spec` from `start` up to `end` are to blame."""
    exception = _EXCEPTIONS.get(status, RuntimeError)
    if status == _LIMIT and " bytes" in message:
        exception = MemoryError
    raise exception(message if spec is None else message + _underlined(spec, start, end))
