"""Counting the queries of whole messages, through the real consumer, tasks and channel layer, on one connection.

It counts every statement from the `send` frame until the page has the finished turn: the socket's checks, screening,
the ledger, the answer and the page's updates. Only BEGIN, COMMIT and savepoints are left out. It does not cover what
goes by the clock: heartbeats, the sweeper, and what a long reply does to renew its lease and notice a Stop.
"""

import json
import uuid
from importlib import import_module
from unittest.mock import patch

from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.db import connection
from django.test import Client

from sessions_app.chat.consumers import ChatConsumer
from sessions_app.core import queues
from tests.chat_socket import FINISHED

NOT_QUERIES = ("BEGIN", "SAVEPOINT", "RELEASE")


def converse(session, texts):
    """For each text, its SQL and the `state` frames that the page got."""
    tasks, statements, client = [], [], Client()
    client.force_login(session.owner)
    cookies, route = {"sessionid": client.cookies["sessionid"].value}, {"kwargs": {"session_id": session.id}}

    def note(execute, sql, parameters, many, context):
        if not sql.startswith(NOT_QUERIES):
            statements.extend([sql] * (len(parameters) if many else 1))
        return execute(sql, parameters, many, context)

    async def run():
        page = ApplicationCommunicator(
            ChatConsumer.as_asgi(), {"type": "websocket", "cookies": cookies, "url_route": route}
        )
        await page.send_input({"type": "websocket.connect"})
        await page.receive_output(30)
        await page.send_input({"type": "websocket.receive", "text": json.dumps({"type": "sync", "after": 0})})
        await page.receive_output(30)
        results = [await say(page, text) for text in texts]
        await page.send_input({"type": "websocket.disconnect", "code": 1000})
        await page.wait(30)
        return results

    async def say(page, text):
        statements.clear()
        frame, states = {"type": "send", "id": str(uuid.uuid4()), "text": text}, []
        await page.send_input({"type": "websocket.receive", "text": json.dumps(frame)})
        while not states or states[-1]["turns"][-1]["status"] not in FINISHED:
            while not await page.receive_nothing(0.02):
                frame = json.loads((await page.receive_output())["text"])
                assert frame["type"] in ("state", "reply"), frame
                states += [frame] * bool(frame.get("turns"))
            if tasks:
                name, arguments = tasks.pop(0)
                task = getattr(import_module("sessions_app.pipeline.tasks"), name.removeprefix("camp."))
                await sync_to_async(task.run)(*arguments)
        assert not tasks
        return list(statements), states

    with connection.execute_wrapper(note), patch.object(queues, "current_app") as broker:
        broker.send_task = lambda name, arguments, **_: tasks.append((name, arguments))
        return async_to_sync(run)()
