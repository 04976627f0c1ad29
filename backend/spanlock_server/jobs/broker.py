"""The embedded broker: Kombu's filesystem transport, in one folder, with atomic writes."""

import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    drafts: str | None = None

    @cached_property
    def control_folder(self) -> Path:
        folder = Path(self.transport_options["folder"])
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @property
    def data_folder_in(self) -> Path:
        return self.control_folder

    @property
    def data_folder_out(self) -> Path:
        return Path(self.drafts or self.control_folder)

    def basic_publish(self, *args: Any, **kwargs: Any) -> None:
        """Kombu writes in place, where a worker could take a message that is still empty.

        So it writes into a folder of its own, and the file is then moved. Nothing is synced to
        disk: the sweep makes up for a message that a power cut loses.
        """
        with tempfile.TemporaryDirectory(dir=self.control_folder) as self.drafts:
            try:
                super().basic_publish(*args, **kwargs)
                for draft in list(self.data_folder_out.iterdir()):
                    # Messages are taken in order of name, and Kombu's clock restarts at boot.
                    draft.rename(self.control_folder / f"{time.time_ns()}_{draft.name}")
            finally:
                self.drafts = None


class Transport(filesystem.Transport):
    Channel = Channel
