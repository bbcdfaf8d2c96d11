"""A folder of exported files, in which geoml replaces only what it wrote and nobody has changed."""

import json
from collections.abc import Collection
from pathlib import Path

from geoml.messages import InputError, listing
from geoml.store.checksums import checksum
from geoml.store.files import write_file
from geoml.store.guard import refuse_overwriting

RECORD = ".geoml-export.json"  # by each file's name, the checksums of what geoml wrote there


class ExportFolder:
    """Files are named by their place in the folder, such as `figures/taylor.pdf`."""

    def __init__(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. Name a folder.")
        self.path = path
        self._written = self._read_record()

    def check(self, names: Collection[str]) -> None:
        """Raise InputError if these files would overwrite any that the user made or changed."""
        present = [name for name in names if (self.path / name).exists()]
        refuse_overwriting([self.path, *(self.path / name for name in names)])
        if theirs := [name for name in present if not self._is_ours(name)]:
            raise InputError(
                f"{self.path} holds files that you made or changed: {listing(theirs)}. Nothing "
                "was written. Choose another folder, or move them."
            )

    def write(self, files: dict[str, bytes]) -> None:
        """Write these files, and delete the files of an earlier export that nobody has changed."""
        self.check(files)
        new = {name: [checksum(Path(name), content)] for name, content in files.items()}
        # Until the last file is in place either version may be found, as when Word holds one open.
        self._write_record(
            {n: self._written.get(n, []) + new.get(n, []) for n in self._written | new}
        )
        for name, content in files.items():
            write_file(content, self.path / name)
        for name in self._written.keys() - files.keys():
            if self._is_ours(name):
                (self.path / name).unlink()
        self._write_record(new)
        self._written = new

    def _is_ours(self, name: str) -> bool:
        file = self.path / name
        if not file.is_file() or not file.resolve().is_relative_to(self.path.resolve()):
            return False
        return checksum(file, file.read_bytes()) in self._written.get(name, ())

    def _read_record(self) -> dict[str, list[str]]:
        """Without a readable record, every file counts as the user's."""
        try:
            record = json.loads((self.path / RECORD).read_bytes())
            return {name: list(checksums) for name, checksums in record.items()}
        except (OSError, ValueError, AttributeError, TypeError):
            return {}

    def _write_record(self, record: dict[str, list[str]]) -> None:
        write_file(json.dumps(record, indent=1).encode(), self.path / RECORD)
