"""Answering several requests at once on a server."""

from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from threading import Event, Thread

from quad.engines.protocol import Failure, Generate, Reply, Request
from quad.engines.server.completion import Complete
from quad.engines.server.connection import TooLongError, UnusableError
from quad.engines.server.readout import choose, generate


def answer_all(
    requests: Sequence[Request], width: int, complete: Complete, confirm: Callable[[str], None]
) -> Iterator[tuple[int, Reply]]:
    """Replies as they finish. After an error, those under way are still delivered.

    `confirm` raises if a model is no longer the one that was prepared. A restart can pass
    unnoticed between two requests, so it is asked after every one.
    """
    waiting: SimpleQueue[tuple[int, Request]] = SimpleQueue()
    finished: SimpleQueue[tuple[int, Reply] | Exception | None] = SimpleQueue()
    stop = Event()

    def work() -> None:
        try:
            while not stop.is_set():
                index, request = waiting.get_nowait()
                reply = _answer(request, complete)
                confirm(request.model)
                finished.put((index, reply))
        except Empty:
            pass
        except Exception as error:
            stop.set()
            finished.put(error)
        finally:
            finished.put(None)

    for item in enumerate(requests):
        waiting.put(item)
    running = min(width, len(requests))
    errors: list[Exception] = []
    try:
        for _ in range(running):
            # Daemon threads, unlike an executor's, do not hold up the exit after Ctrl-C.
            Thread(target=work, daemon=True).start()
        while running:
            outcome = finished.get()
            if outcome is None:
                running -= 1
            elif isinstance(outcome, Exception):
                errors.append(outcome)
            else:
                yield outcome
    finally:
        stop.set()
    if errors:
        raise errors[0]


def _answer(request: Request, complete: Complete) -> Reply:
    try:
        if isinstance(request, Generate):
            return generate(request, complete)
        return choose(request, complete)
    except TooLongError as error:
        return Failure("too_long", str(error))
    except UnusableError as error:
        return Failure("unusable", str(error))
