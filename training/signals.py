"""Ctrl-C, SIGTERM and a closed terminal become exceptions, at moments when a run can be saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Self

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class StopSignals:
    """Wraps the handlers in place, such as Prefect's, so that they can be made to wait."""

    def __init__(self) -> None:
        self.pending: int | None = None
        self._holds = 0
        self._previous: dict[int, Callable[[int, FrameType | None], object] | int] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                handler = signal.getsignal(number)
                # What nohup ignores stays ignored.
                if handler is not None and handler != signal.SIG_IGN:
                    self._previous[number] = handler
                    signal.signal(number, self._receive)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if self._holds:
            self.pending = number
        else:
            self.deliver(number, frame)

    def deliver(self, number: int, frame: FrameType | None = None) -> None:
        self.pending = None
        handler = self._previous.get(number)
        if not callable(handler):
            raise SystemExit(128 + number)
        handler(number, frame)

    @contextmanager
    def held(self) -> Iterator[None]:
        """A signal that arrives in here takes effect at the end."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
        if self.pending and not self._holds:
            self.deliver(self.pending)
