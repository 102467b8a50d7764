"""Real Celery workers and their scheduler, in threads of the web process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from celery.beat import Scheduler, Service
from celery.worker import state

from camp_site.celery import app, make_app
from engine.detection import load_detector
from sessions_app.actions.answering import shutting_down

# Screening has its own worker, so it never waits behind slow replies. Replies mostly wait on the provider.
THREADS_BY_QUEUE = {"screen": 2, "answer": 64, "jobs": 2}


@contextmanager
def running_workers() -> Iterator[None]:
    load_detector()
    workers = [_start_worker(queue, threads) for queue, threads in THREADS_BY_QUEUE.items()]
    scheduler = Service(app, scheduler_cls=Scheduler)
    threading.Thread(target=scheduler.start, name="beat", daemon=True).start()
    try:
        yield
    finally:
        shutting_down.set()
        scheduler.stop()
        state.should_stop = 0  # type: ignore[assignment]
        for worker in workers:
            worker.join()


def _start_worker(queue: str, threads: int) -> threading.Thread:
    # A Celery app holds one choice of queues, so each worker needs an app of its own.
    worker = make_app().WorkController(
        hostname=f"{queue}@embedded", queues=[queue], pool_cls="threads", concurrency=threads
    )
    thread = threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True)
    thread.start()
    return thread
