# SPDX-License-Identifier: GPL-2.0
"""What draws on a phone: an app of views, which HWUI renders, or a game."""

import itertools
from dataclasses import dataclass
from typing import Iterator

from . import flinger as sf
from .clock import MS, US, Task
from .cpu import Signal, Steps, until
from .flinger import Buffer, Flinger, Layer
from .gpu import GMU, Gpu
from .phone import Phone, buffers
from .phone_trouble import Trouble
from .soc import Looper, run
from .trouble import APP_PID

PACKAGE, SYSTEM_UI_PID = "com.example.app", 1900
ACTIVITY = f"{PACKAGE}/{PACKAGE}.MainActivity"
# A second window's work, beside the first's
SMALL_WINDOW = 0.3


class Producer:
    """A process with one GPU context, which queues buffers to its windows."""

    def __init__(self, flinger: Flinger, gpu: Gpu, trouble: Trouble, phone: Phone, pid: int,
                 first_frame: int) -> None:
        self._flinger, self._gpu, self._trouble, self._phone = flinger, gpu, trouble, phone
        self._soc, self._clock, self._rng = flinger.soc, flinger.soc.clock, flinger.soc.rng
        self._pid, self.number = pid, first_frame
        index = 1 + (pid != APP_PID)
        self._context = gpu.context(6 + index, 8)
        self._binder = Looper(self._soc, Task(sf.PID, sf.PID + index, f"Binder:{sf.PID}_{index}"),
                              (2,))
        self._completion = self._thread(60, "GPU completion", (2,))
        self._retired = Signal()
        self._fences = itertools.count(self._rng.randint(1, 9000))
        self._start()

    def _start(self) -> None:
        raise NotImplementedError

    def _thread(self, offset: int, name: str, cores: tuple[int, ...]) -> Looper:
        return Looper(self._soc, Task(self._pid, self._pid + offset, name), cores)

    def _window(self, name: str, queue: str) -> Layer:
        phone, layers = self._phone, self._flinger.layers
        number = len(layers)
        # One buffer is on the screen.
        layers.append(Layer(self._pid, f"{name}#{(80 + number) * (phone.android >= 13)}",
                            f"{queue}#{number}(BLAST Consumer){number}",
                            buffers(phone.app_work) - 1,
                            phone.interval if self._pid == APP_PID else 1))
        return layers[-1]

    def _vary(self, ns: float) -> float:
        return ns * self._rng.lognormvariate(0, self._phone.jitter)

    def _in_queue(self, thread: Looper, layer: Layer, call: str, buffer: Buffer | None) -> Steps:
        """Up to Android 11 the queue is in SurfaceFlinger. From 12 it is in the app."""
        blast = self._phone.android >= 12
        owner = thread if blast else self._binder

        def inside() -> Steps:
            if not buffer:
                yield from until(layer.released, lambda: layer.free)
                layer.free -= 1
            slot = len(layer.history) % buffers(self._phone.app_work)
            yield from owner.mark("gfx", f"{layer.queue_name if blast else layer.name}: {slot}")
            if not buffer:
                return
            buffer.queued_ns = self._clock.now
            layer.history.append(buffer)
            received = self._flinger.receive(self._binder, layer, buffer)
            if blast:
                yield from run(owner.count(layer.queue_name, 1), 40 * US,
                               owner.count(layer.queue_name, 0))
                self._binder.post(self._binder.mark("gfx", "setTransactionState", received), owner)
            else:
                yield from received

        inner = owner.mark("gfx", call, inside())
        return inner if blast else thread.call(owner, inner)

    def _dequeue(self, thread: Looper, layer: Layer) -> Steps:
        name = "dequeueBuffer" + f" - {layer.queue_name}" * (self._phone.android >= 15)
        return thread.mark("gfx", name, self._in_queue(thread, layer, "dequeueBuffer", None))

    def _finish(self, buffer: Buffer) -> Steps:
        return until(self._retired, lambda: buffer.finished_ns)

    def _queue(self, thread: Looper, layer: Layer, buffer: Buffer) -> Steps:
        yield from self._in_queue(thread, layer, "queueBuffer", buffer)
        if layer.history[-2:-1]:
            # No window gets more than a frame ahead of the GPU.
            yield from thread.mark("gfx", "waitForever", US, self._finish(layer.history[-2]))
        fence, waiter = next(self._fences), self._completion
        if self._phone.android >= 11 and buffer.finished_ns:
            yield from thread.mark("gfx", f"GPU completion fence {fence} has signaled")
        elif self._phone.android >= 11:
            yield from thread.mark("gfx", f"Trace GPU completion fence {fence}")
            waiter.post(waiter.mark("gfx", f"waiting for GPU completion {fence}", US,
                                    self._finish(buffer)), thread)

    def _flush(self, thread: Looper, ns: float, buffer: Buffer | None = None) -> Steps:
        def finish() -> None:
            if buffer:
                buffer.finished_ns = self._clock.now
                self._soc.cpus.fire(self._retired, GMU)

        self._gpu.queue(thread.thread, self._context, ns, on_retired=finish)
        yield 40 * US

    def _swap(self, thread: Looper, name: str, layer: Layer, buffer: Buffer, ns: float) -> Steps:
        return thread.mark("gfx", name, 60 * US, self._flush(thread, ns, buffer),
                           thread.mark("gfx", "queueBuffer", self._queue(thread, layer, buffer)))


@dataclass(frozen=True)
class Turn:
    """What one doFrame draws. If an idle time follows, it asks for no further vsync."""

    windows: list[Layer]
    idle_ns: float = 0


class Views(Producer):
    def _start(self) -> None:
        self._ui = self._thread(0, PACKAGE, (4, 5))
        self._render = self._thread(21, "RenderThread", (6, 7))
        self._input = Looper(self._soc, Task(1500, 1620, "InputDispatcher"), (2,))
        self._open([(ACTIVITY, "MainActivity"), ("PopupWindow:5f3a1c", "PopupWindow:5f3a1c")]
                   [:self._phone.windows])

    def _open(self, names: list[tuple[str, str]]) -> None:
        root = "VRI" if self._phone.android >= 13 else "ViewRootImpl"
        self._titles = {self._window(name, f"{root}[{title}]"): title for name, title in names}
        self._windows = list(self._titles)
        self._turns = itertools.pairwise(self._script())
        self._drawing: list[Layer] = []
        self._ask()

    def _script(self) -> Iterator[Turn]:
        """Bursts, with rests between them"""
        rng, both = self._rng, self._windows
        main, second = both[:1], both[-1:]
        while True:
            pattern = rng.choice([[main], [both], [both], [both, main, main, main], [second]])
            length = rng.choice([rng.randint(2, 12), rng.randint(15, 60), rng.randint(40, 120)])
            yield from map(Turn, itertools.islice(itertools.cycle(pattern), length - 1))
            rest = rng.choice([rng.randint(1, 3), rng.randint(2, 12), rng.randint(10, 100)])
            if rng.random() < 0.65:
                yield Turn(pattern[0], rest * self._phone.period_ns * rng.uniform(1, 1.3))
            else:
                yield from [Turn(pattern[0])] + [Turn([])] * min(rest, 30)

    def _share(self, layer: Layer) -> float:
        return 1 if layer is self._windows[0] else SMALL_WINDOW

    def _begin_frame(self) -> Steps:
        self.number += 1
        return self._trouble.begin(self.number, self._ui, self._render)

    def _ask(self) -> None:
        self._flinger.app_vsync.request(
            lambda refresh: self._ui.post(self._do_frame(refresh), self._flinger.timer))

    def _name(self, name: str, refresh: int) -> str:
        return name + f" {self._flinger.vsync_id(refresh)}" * (self._phone.android >= 12)

    def _do_frame(self, asked: int) -> Steps:
        ui, (turn, following), target = self._ui, next(self._turns), asked
        if self._phone.android >= 15:
            target = self._flinger.app_vsync.next - 1
        steps = self._callbacks(turn, asked, target)
        if target != asked:
            left_ms = (self._flinger.sf_vsync.ns(target) - self._clock.now) / MS
            steps = ui.mark("view", self._name("Choreographer#doFrame - resynced to", target)
                            + f" in {left_ms:.1f}ms", steps)
        yield from ui.mark("view", self._name("Choreographer#doFrame", asked), steps)
        if turn.idle_ns:
            self._drawing = []
            self._clock.after(turn.idle_ns, lambda: self._input.post(self._touch()))
            if self._pid == APP_PID and self._rng.random() < 0.2:
                # No frame is wanted, so this delays none.
                yield from ui.mark("app", "saveState", min(turn.idle_ns / 2, 40 * MS))
        elif turn.windows and following.windows:
            yield from self._trouble.on_cpu(self.number, ui, "between")

    def _touch(self) -> Steps:
        def deliver() -> Steps:
            yield 150 * US
            self._ask()

        yield 30 * US
        self._ui.post(self._ui.mark("view", "deliverInputEvent", deliver()), self._input)

    def _callbacks(self, turn: Turn, asked: int, target: int) -> Steps:
        ui, begun_ns = self._ui, self._clock.now
        ns = self._phone.ui_ns * self._share(self._windows[0])
        if turn.windows:
            yield from self._begin_frame()
        yield from ui.mark("view", "input", self._vary(ns * 0.1))
        if not turn.idle_ns:
            self._ask()
        yield from ui.mark("view", "animation", ui.mark("app", "Recomposer:animation",
                                                        self._vary(ns * 0.2)))
        for layer in turn.windows:
            buffer = Buffer(self.number, asked, target, layer not in self._drawing, begun_ns)
            yield from ui.mark("view", "traversal",
                               self._traverse(layer, buffer, layer is turn.windows[-1]))
        self._drawing = turn.windows

    def _traverse(self, layer: Layer, buffer: Buffer, last: bool) -> Steps:
        """A frame's plant is in its last window."""
        ui, render, android = self._ui, self._render, self._phone.android
        ns, planted = self._phone.ui_ns * self._share(layer), buffer.number if last else -1
        yield from ui.mark("view", "layout", self._vary(ns * 0.3),
                           self._trouble.on_cpu(planted, ui, "ui"))
        synced = Signal()

        def post() -> Steps:
            name = self._name("DrawFrames" if android >= 12 else "DrawFrame", buffer.target)
            render.post(render.mark("view", name, self._draw(layer, buffer, planted, synced)), ui)
            yield synced

        yield from ui.mark("view", f"draw-VRI[{self._titles[layer]}]" if android >= 15 else "draw",
                           ui.mark("view", "Record View#draw()", self._vary(ns * 0.4)),
                           ui.mark("view", "postAndWait", post()) if android >= 15 else post())

    def _draw(self, layer: Layer, buffer: Buffer, planted: int, synced: Signal) -> Steps:
        render, phone, share = self._render, self._phone, self._share(layer)
        ns = phone.render_ns * share
        yield from render.migrate()
        yield from render.mark("view", "syncFrameState", self._vary(ns * 0.1))
        self._soc.cpus.fire(synced, render.place)
        yield from self._dequeue(render, layer)
        yield self._vary(ns * 0.3)
        yield from render.mark("view", "Vulkan finish frame" if phone.vulkan else "flush commands",
                               self._vary(ns * 0.5),
                               self._trouble.on_cpu(planted, render, "render"))
        gpu_ns = self._vary(phone.gpu_ns * share) + self._trouble.on_gpu(planted)
        if phone.vulkan:
            yield from run(self._flush(render, gpu_ns, buffer),
                           render.mark("gfx", "queueBuffer", self._queue(render, layer, buffer)))
        else:
            yield from self._swap(render, "eglSwapBuffersWithDamageKHR", layer, buffer, gpu_ns)


class StatusBar(Views):
    def _start(self) -> None:
        self._ui = self._thread(0, "ndroid.systemui", (0,))
        self._render = self._thread(21, "RenderThread", (1,))
        self._input = self._thread(30, "SysUiBg", (0,))
        self._open([("StatusBar", "StatusBar")])

    def _script(self) -> Iterator[Turn]:
        while True:
            yield from [Turn(self._windows)] * self._rng.choice([0, 0, 1, 8])
            yield Turn(self._windows, self._rng.uniform(200, 1000) * MS)

    def _share(self, layer: Layer) -> float:
        return 0.1

    def _begin_frame(self) -> Steps:
        return run()


class Game(Producer):
    """Its frames have no vsync id, so FrameTimeline does not list them."""

    def _start(self) -> None:
        phone = self._phone
        view = f"SurfaceView[{ACTIVITY}]"
        self._layer = self._window(f"{view}(BLAST)" if phone.android >= 12 else
                                   f"SurfaceView - {ACTIVITY}", view)
        self._main = self._render = self._thread(25, "UnityMain", (4, 5))
        if phone.threaded:
            self._render = self._thread(41, "UnityGfxDeviceW", (6, 7))
        self._flushes = self._rng.choice([1, 1, 2])
        self._ticked, self._tick = Signal(), 0
        if phone.app == "choreographer":
            self._pacer = self._thread(33, "UnityChoreograp", (2,))
            self._ask()
        self._main.post(self._loop())

    def _ask(self) -> None:
        def on_vsync(refresh: int) -> Steps:
            yield 20 * US
            self._ask()
            self._tick = refresh
            self._soc.cpus.fire(self._ticked, pacer.place)

        def post(refresh: int) -> None:
            number = f" {self._flinger.vsync_id(refresh)}" * (self._phone.android >= 12)
            pacer.post(pacer.mark("view", f"Choreographer#doFrame{number}", on_vsync(refresh)),
                       self._flinger.timer)

        pacer = self._pacer
        self._flinger.app_vsync.request(post)

    def _loop(self) -> Steps:
        phone, main, target = self._phone, self._main, 0
        while True:
            if phone.app == "choreographer":
                yield from until(self._ticked, lambda: self._tick > target)
                target = self._tick + phone.interval - 1
            self.number += 1
            yield from self._trouble.begin(self.number, main, self._render)
            yield from main.mark("app", "PlayerLoop", self._frame(Buffer(self.number, 0, target)))

    def _frame(self, buffer: Buffer) -> Steps:
        main, number = self._main, buffer.number
        yield from main.mark("app", "BehaviourUpdate", self._vary(self._phone.ui_ns),
                             self._trouble.on_cpu(number, main, "ui"),
                             self._trouble.on_cpu(number, main, "between"))
        if self._phone.threaded:
            yield from main.mark("app", "Gfx.WaitForPresentOnGfxThread",
                                 main.call(self._render, run(10 * US), self._draw(buffer)))
        else:
            yield from self._draw(buffer)

    def _draw(self, buffer: Buffer) -> Steps:
        render, phone = self._render, self._phone
        gpu_ns = (self._vary(phone.gpu_ns) + self._trouble.on_gpu(buffer.number)) / self._flushes
        yield from render.migrate()
        yield from self._dequeue(render, self._layer)
        yield from render.mark("app", "Camera.Render", self._vary(phone.render_ns * 0.6),
                               self._flush(render, gpu_ns) if self._flushes > 1 else 0,
                               self._trouble.on_cpu(buffer.number, render, "render"),
                               self._vary(phone.render_ns * 0.4))
        yield from self._swap(render, "QueuePresentKHR" if phone.vulkan else "eglSwapBuffers",
                              self._layer, buffer, gpu_ns)
