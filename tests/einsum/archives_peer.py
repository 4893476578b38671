"""NumPy's side of archives.c: it makes sound and faulty archives, and checks our copies."""

import io
import json
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np

CODES = {"F16": "f2", "F32": "f4", "I32": "i4", "U8": "u1", "I8": "i1", "BOOL": "b1", "C64": "c8"}
CODES |= {"I16": "i2", "U16": "u2"}
WIDENED = dict.fromkeys(["b1", "i2", "u2"], "i4")


def arrays() -> dict[str, np.ndarray]:
    """Only types that every device holds, with odd lengths, which test the alignment."""
    numbers = np.random.default_rng(1).integers(-100, 100, 70001)
    made = {name: numbers[:15].astype(code).reshape(3, 5) for name, code in CODES.items()}
    return made | {
        "größe/重み.0": numbers.astype("f4"),
        "scalar": np.array(3, "i4"),
        "empty": np.zeros((2, 0, 3), "f4"),
    }


def write_safetensors(path: str, members: dict[str, np.ndarray]) -> None:
    header: dict[str, object] = {"__metadata__": {"format": "np"}}
    names = {code: name for name, code in CODES.items()}
    data = b""
    for name, array in members.items():
        offsets = [len(data), len(data) + array.nbytes]
        dtype = names[array.dtype.str[1:]]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)


def read_safetensors(path: Path) -> dict[str, np.ndarray]:
    contents = path.read_bytes()
    start = 8 + struct.unpack("<Q", contents[:8])[0]
    members = {}
    for name, entry in json.loads(contents[8:start]).items():
        dtype = np.dtype(CODES[entry["dtype"]])
        first, end = (start + offset for offset in entry["data_offsets"])
        assert first % dtype.itemsize == 0, name
        members[name] = np.frombuffer(contents[first:end], dtype).reshape(entry["shape"])
    return members


def npy_bytes(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def write_sound() -> None:
    members = arrays()
    np.savez("stored.npz", **members)  # type: ignore[arg-type]
    odd = {
        name: array.astype(array.dtype.newbyteorder(), order="F") for name, array in members.items()
    }
    np.savez_compressed("deflated.npz", **odd)  # type: ignore[arg-type]
    # With its limit lowered, zipfile writes all of zip64's records for a small file too.
    limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 10  # type: ignore[misc]
    np.savez("zip64.npz", **members)  # type: ignore[arg-type]
    zipfile.ZIP64_LIMIT = limit  # type: ignore[misc]
    write_safetensors("model.safetensors", members)
    places = {name: f"part-{number % 3}.safetensors" for number, name in enumerate(members)}
    for part in set(places.values()):
        write_safetensors(part, {name: members[name] for name in members if places[name] == part})
    index = {"metadata": {"total_size": 7}, "weight_map": places}
    Path("model.safetensors.index.json").write_text(json.dumps(index))


def write_faulty() -> None:
    good = npy_bytes(np.arange(3, dtype="i4"))
    huge = good.replace(b"(3,), }" + b" " * 12, b"(1000000000000,), }")
    with zipfile.ZipFile("mixed.npz", "w") as archive:
        archive.writestr("folder/", "")
        archive.writestr("good.npy", good)
        archive.writestr("pickle.npy", npy_bytes(np.array([{}, {}])))
        archive.writestr("text.npy", npy_bytes(np.array(["a"])))
        archive.writestr("fields.npy", npy_bytes(np.zeros(2, [("x", "f4")])))
        archive.writestr("void.npy", npy_bytes(np.array([0x3F80, 0xC000], "u2").view("V2")))
        archive.writestr("README", "words")
        archive.writestr("short.npy", good[:-1])
        archive.writestr("long.npy", good + b"0")
        archive.writestr("flipped.npy", npy_bytes(np.frombuffer(b"checksum", "u1")))
        archive.writestr("bomb.npy", huge, zipfile.ZIP_DEFLATED)
        archive.getinfo("bomb.npy").file_size = 128 + 4 * 10**12
    contents = Path("mixed.npz").read_bytes().replace(b"checksum", b"Checksum")
    Path("mixed.npz").write_bytes(contents)
    Path("cut.npz").write_bytes(contents[:-30])
    with zipfile.ZipFile("model.pt", "w") as archive:
        archive.writestr("model/data.pkl", b"\x80\x02.")


def check() -> None:
    expected = arrays()
    paths = list(Path().glob("*.copy.*"))
    assert len(paths) == 15
    for path in paths:
        actual = dict(np.load(path)) if path.suffix == ".npz" else read_safetensors(path)
        assert list(actual) == list(expected), path
        for name, array in expected.items():
            code = array.dtype.str[1:]
            assert actual[name].dtype == WIDENED.get(code, code), (path, name)
            assert np.array_equal(actual[name], array), (path, name)
    assert zipfile.ZipFile("stored.npz.copy.small.npz").infolist()[0].compress_type == 8
    assert not dict(np.load("none.npz"))


{"sound": write_sound, "faulty": write_faulty, "check": check}[sys.argv[1]]()
