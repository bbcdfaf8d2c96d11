"""Saved objects as a JSON document and an npz archive of the arrays that it refers to."""

import json
import math
from collections import Counter, defaultdict
from functools import cache
from io import BytesIO
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from geoml.store.codec import encode
from geoml.store.migrations import FORMAT, current_model

DOCUMENT = "document.json"  # its name inside an archive that holds its own document


def pack(value: Any) -> tuple[bytes, bytes]:
    """The document and the archive of anything that a `Saveable` may hold.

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
    with ZipFile(archive, "w") as members:
        for member, arrays in pieces.items():
            content = BytesIO()
            np.save(content, np.concatenate(arrays), allow_pickle=False)
            # Compressing decimal numbers takes long and saves little.
            _add(members, f"{member}.npy", content.getvalue(), compress=arrays[0].dtype.kind != "f")
    return document.encode(), archive.getvalue()


def unpack(document: bytes, archive: bytes) -> Any:
    """The reverse of `pack`, for any format so far."""
    stored = json.loads(document)
    with ZipFile(BytesIO(archive)) as members:

        @cache
        def whole(member: str) -> NDArray[Any]:
            return np.load(BytesIO(members.read(f"{member}.npy")), allow_pickle=False)

        def fetch(key: str | list[Any]) -> NDArray[Any]:
            if isinstance(key, str):
                return whole(key)
            member, start, shape, order = key
            piece = whole(member)[start : start + math.prod(shape)]
            return piece.copy().reshape(shape, order=order)

        return current_model(stored["model"], stored["format"], fetch)


def pack_as_one(value: Any) -> bytes:
    """An archive that holds its own document."""
    document, arrays = pack(value)
    archive = BytesIO(arrays)
    with ZipFile(archive, "a") as members:
        _add(members, DOCUMENT, document, compress=True)
    return archive.getvalue()


def unpack_one(archive: bytes) -> Any:
    with ZipFile(BytesIO(archive)) as members:
        return unpack(members.read(DOCUMENT), archive)


def _add(members: ZipFile, name: str, content: bytes, *, compress: bool) -> None:
    # A bare ZipInfo carries no clock time, so equal models give equal files.
    members.writestr(ZipInfo(name), content, ZIP_DEFLATED if compress else ZIP_STORED, 1)
