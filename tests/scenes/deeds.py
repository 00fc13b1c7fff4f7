# SPDX-License-Identifier: GPL-2.0
"""When each planted cause truly acted, on which thread, and who did it."""

from dataclasses import dataclass

from .clock import Clock
from .cpu import Steps
from .gpu import Batch

NEVER = 1 << 63


@dataclass
class Deed:
    cause: str
    start_ns: int
    end_ns: int = NEVER
    tid: int | None = None
    holder_tid: int | None = None
    holder_ctx: int | None = None


class Deeds:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.all: list[Deed] = []

    def begin(self, cause: str, **who: int | None) -> Deed:
        self.all.append(Deed(cause, self._clock.now, NEVER, **who))
        return self.all[-1]

    def end(self, deed: Deed) -> None:
        deed.end_ns = self._clock.now

    def during(self, steps: Steps, cause: str, **who: int | None) -> Steps:
        deed = self.begin(cause, **who)
        yield from steps
        self.end(deed)

    def run(self, batch: Batch, cause: str, **who: int | None) -> None:
        """The deed is the batch's time on the GPU."""
        on_end = batch.on_end

        def end() -> None:
            self.all.append(Deed(cause, batch.start_ns, self._clock.now, **who))
            if on_end:
                on_end()

        batch.on_end = end
