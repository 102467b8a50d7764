"""Real Celery workers and their scheduler, in threads: inside `camp serve`, or as `camp worker`."""

import gc
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from celery.beat import Scheduler, Service
from celery.worker import state

from camp_site.celery import app, make_app
from camp_site.consumer import Consumer
from engine.detection import load_detector
from sessions_app.audit.sealing import sealing_regularly
from sessions_app.core import heartbeats
from sessions_app.delivery.sending import sending_regularly
from sessions_app.pipeline.relay import shutting_down
from sessions_app.privacy.forgetting import forgetting_after_erasures

# Screening has its own worker, so it never waits behind slow replies. Replies mostly wait on the provider.
THREADS_BY_QUEUE = {"screen": 2, "answer": 128, "jobs": 2}
# A thread's acknowledgement waits for the next delivery, so a small allowance would stall a burst.
PREFETCH = 64


@contextmanager
def running_workers(threads_by_queue: Mapping[str, int], *, beat: bool) -> Iterator[list[threading.Thread]]:
    if threads_by_queue:
        load_detector()
    # What is loaded by now lives as long as the process, and a collection that walked it would pause every reply.
    gc.freeze()
    # A message passes through several threads, and by default each may wait 5 ms for its turn.
    sys.setswitchinterval(0.001)
    workers = {queue: _start_worker(queue, threads) for queue, threads in threads_by_queue.items()}
    scheduler = Service(app, scheduler_cls=Scheduler)
    parts = dict(workers)
    if beat:
        parts[heartbeats.SCHEDULER] = threading.Thread(target=scheduler.start, name="beat", daemon=True)
        parts[heartbeats.SCHEDULER].start()
    heartbeats.announce(parts)
    try:
        with (
            forgetting_after_erasures(),
            sealing_regularly(),
            sending_regularly() if "jobs" in workers else nullcontext(),
        ):
            yield list(parts.values())
    finally:
        shutting_down.set()
        scheduler.stop()
        state.should_stop = 0  # type: ignore[assignment]
        for worker in workers.values():
            worker.join()


def _start_worker(queue: str, threads: int) -> threading.Thread:
    # A Celery app holds one choice of queues, so each worker needs an app of its own.
    worker = make_app().WorkController(
        hostname=f"{queue}@camp",
        queues=[queue],
        consumer_cls=Consumer,
        pool_cls="threads",
        concurrency=threads,
        prefetch_multiplier=max(2, PREFETCH // threads),
        # Celery's event loop is one for the process, and these workers share a process.
        use_eventloop=False,
    )
    thread = threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True)
    thread.start()
    return thread
