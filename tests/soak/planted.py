"""Run the manage.py named first with the faults in SOAK_PLANT, each named for the check that it must fail."""

import os
import runpy
import sys
import threading
import uuid
from types import SimpleNamespace

CHECKS = ["lost", "doubled", "unscreened", "limits", "ledger", "chain", "erasure", "processes", "logs", "dump", "redis"]
# Planted in upsets.py: a dump from before the traffic takes each backup's place.
CHECKS += ["backups"]


def plant(faults):
    from django.db import connection
    from openai import AsyncOpenAI
    from presidio_analyzer import AnalyzerEngine

    from sessions_app.core import events
    from sessions_app.models import AuditEvent, Rendering
    from sessions_app.pipeline import screening
    from sessions_app.privacy import erasure

    add_turn, analyze, post = screening.add_turn, AnalyzerEngine.analyze, AsyncOpenAI.post

    def faulty_add_turn(session_id, client_id, text, *others, **options):
        if "doubled" in faults:
            add_turn(session_id, uuid.uuid4(), text, *others, **options)
        if "lost" in faults and "refund" in text:
            raise screening.changes.SessionErased
        turn = add_turn(session_id, client_id, text, *others, **options)
        if "logs" in faults:
            screening.logger.warning("Screened %s", text[:80])
        if "redis" in faults:
            events.publish("nobody", {"type": "typed", "text": text[:80]})
        if "dump" in faults:
            # In a binary column, which a dump spells in hexadecimal.
            connection.cursor().execute("INSERT INTO drafts VALUES (%s)", [text[:80].encode()])
        if "chain" in faults:
            connection.cursor().execute(f"UPDATE {AuditEvent._meta.db_table} SET actor = 'someone' WHERE number = 3")
        return turn

    def blind_to_phones(*arguments, **options):
        return [found for found in analyze(*arguments, **options) if "PHONE" not in found.entity_type]

    def with_a_word_added(*arguments, body, **options):
        messages = [{"role": "system", "content": "Be brief."}, *body["messages"]]
        return post(*arguments, body=body | {"messages": messages}, **options)

    screening.add_turn = faulty_add_turn
    if "dump" in faults:
        connection.cursor().execute("CREATE TABLE IF NOT EXISTS drafts (text bytea)")
    if "limits" in faults:
        screening.MAX_CHARACTERS += 1
    if "erasure" in faults:
        erasure.Rendering = SimpleNamespace(objects=Rendering.objects.none())
    if "processes" in faults and "jobs" in sys.argv:
        threading.Timer(20, os._exit, [1]).start()
    if "unscreened" in faults:
        AnalyzerEngine.analyze = blind_to_phones
    if "ledger" in faults:
        AsyncOpenAI.post = with_a_word_added


if __name__ == "__main__":
    import django

    del sys.argv[0]
    os.environ["DJANGO_SETTINGS_MODULE"] = "camp_site.settings"
    django.setup()
    plant(os.environ["SOAK_PLANT"].split())
    runpy.run_path(sys.argv[0], run_name="__main__")
