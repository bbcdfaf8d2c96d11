"""Saved objects as a JSON document and an npz archive of the arrays that it refers to."""

import json
import math
from collections import Counter, defaultdict
from functools import cache
from io import BytesIO
from typing import IO, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray

from geoml.store.codec import encode
from geoml.store.migrations import FORMAT, current_model

DOCUMENT = "document.json"  # its name inside an archive that holds its own document


def pack(value: Any, *, with_document: bool = False) -> tuple[bytes, bytes]:
    """Serialise anything that a `Saveable` may hold, as a JSON document and an npz archive.

    Arrays of one type are joined end to end, as thousands of members would be slow to read. An
    array's key is its member, its start there, its shape and its order in memory.
    """
    pieces: dict[str, list[NDArray[Any]]] = defaultdict(list)
    lengths = Counter[str]()

    def keep(array: NDArray[Any]) -> list[Any]:
        member = str(array.dtype)
        order: Literal["C", "F"] = "F" if np.isfortran(array) else "C"
        pieces[member].append(array.ravel(order))
        lengths[member] += array.size
        return [member, lengths[member] - array.size, array.shape, order]

    document = json.dumps({"format": FORMAT, "model": encode(value, keep)}, ensure_ascii=False)
    archive = BytesIO()
    with ZipFile(archive, "w", compresslevel=1) as members:
        for member, arrays in pieces.items():
            # Compressing decimal numbers takes long and saves little.
            with _new(members, f"{member}.npy", compress=arrays[0].dtype.kind != "f") as file:
                header = np.lib.format.header_data_from_array_1_0(arrays[0])
                np.lib.format.write_array_header_1_0(file, header | {"shape": (lengths[member],)})
                file.writelines(array.tobytes() for array in arrays)
        if with_document:
            with _new(members, DOCUMENT, compress=True) as file:
                file.write(document.encode())
    return document.encode(), archive.getvalue()


def unpack(document: bytes, archive: bytes) -> Any:
    """The reverse of `pack`, for any format so far."""
    stored = json.loads(document)
    with ZipFile(BytesIO(archive)) as members:

        @cache
        def whole(member: str) -> NDArray[Any]:
            return np.load(members.open(f"{member}.npy"), allow_pickle=False)

        def fetch(key: str | list[Any]) -> NDArray[Any]:
            if isinstance(key, str):
                return whole(key)
            member, start, shape, order = key
            piece = whole(member)[start : start + math.prod(shape)]
            return piece.copy().reshape(shape, order=order)

        return current_model(stored["model"], stored["format"], fetch)


def pack_as_one(value: Any) -> bytes:
    """An archive that holds its own document."""
    return pack(value, with_document=True)[1]


def unpack_one(archive: bytes) -> Any:
    with ZipFile(BytesIO(archive)) as members:
        return unpack(members.read(DOCUMENT), archive)


def _new(members: ZipFile, name: str, *, compress: bool) -> IO[bytes]:
    """Open a member by name, which stores no clock time, so that equal models give equal files."""
    members.compression = ZIP_DEFLATED if compress else ZIP_STORED
    return members.open(name, "w")
