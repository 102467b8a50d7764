"""What the dashboard reads, so that it never has to count or decrypt turns."""

from django.db import connection, models, transaction

from sessions_app.models.catching_up import CaughtUp, writers_overlap

# Not null, since no two nulls would conflict.
NO_TEAM = 0

_FOLD = """
    WITH moved AS (DELETE FROM sessions_app_queuedtally RETURNING metric, day, key, team_id, count)
    INSERT INTO sessions_app_tally AS tally (metric, day, key, team_id, count)
    SELECT metric, day, key, team_id, sum(count) FROM moved GROUP BY metric, day, key, team_id
    ON CONFLICT (metric, day, key, team_id) DO UPDATE SET count = tally.count + excluded.count
"""


class Tally(models.Model):
    """One day's count of one thing, in one team's sessions."""

    class Metric(models.TextChoices):
        # A session counts once, under its band and the day of its last message.
        BAND = "band"
        EXPOSURE = "exposure"
        # On that day too: its identifying values that "stayed" and "left", and 1 for "sessions" if any left.
        IDENTIFYING = "identifying"
        DECISION = "decision"
        # Keyed by hour and decision, as in "09 PASS".
        DECISION_BY_HOUR = "decision_by_hour"
        TYPE = "type"
        SENT_IN_CLEAR = "sent_in_clear"
        FINDING = "finding"

    metric = models.CharField(max_length=20)
    day = models.DateField()
    key = models.CharField(max_length=80)
    team_id = models.BigIntegerField(default=NO_TEAM, db_default=NO_TEAM)
    count = models.BigIntegerField()

    objects = CaughtUp.as_manager()
    # Without what is still queued. It never takes a lock.
    folded = models.Manager["Tally"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "day", "key", "team_id"], name="one_tally_a_day")]

    def __str__(self) -> str:
        return f"{self.metric} {self.key} on {self.day}"

    @classmethod
    def catch_up(cls) -> None:
        if writers_overlap() and QueuedTally.objects.exists():
            with transaction.atomic(savepoint=False), connection.cursor() as cursor:
                # Two at once could take the same rows in different orders.
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext('camp tallies'))")
                cursor.execute(_FOLD)


class QueuedTally(models.Model):
    """An amount that is yet to be added to its tally."""

    metric = models.CharField(max_length=20)
    day = models.DateField()
    key = models.CharField(max_length=80)
    team_id = models.BigIntegerField(default=NO_TEAM, db_default=NO_TEAM)
    count = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.count:+} {self.metric} {self.key} on {self.day}"
