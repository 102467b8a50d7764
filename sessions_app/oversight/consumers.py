"""The dashboard's sockets say only that something changed. The page then fetches what its user may see."""

from sessions_app.core import events
from sessions_app.core.access import Teams, overseen_sessions, overseen_teams
from sessions_app.core.errors import Refused
from sessions_app.core.roles import roles_of
from sessions_app.core.sockets import AccessDenied, Frame, SignedInConsumer


class OverviewConsumer(SignedInConsumer):
    teams: Teams = None

    def authorise(self) -> list[str]:
        if not roles_of(user := self.user()).oversees:
            raise AccessDenied
        self.teams = overseen_teams(user)
        return [events.DASHBOARD_GROUP]

    async def handle(self, frame: Frame) -> None:
        if frame["type"] != "ping":
            raise Refused("Unknown frame type.")
        await self.access_changed(frame)
        await self.send_frame({"type": "pong"})

    async def access_changed(self, event: Frame) -> None:
        before = self.teams
        await super().access_changed(event)
        if self.teams != before:
            await self.send_frame({"type": "changed"})

    async def dashboard_changed(self, event: Frame) -> None:
        if self.teams is None or self.teams.intersection(event.get("teams", ())):
            await self.send_frame({"type": "changed"})


class SessionWatchConsumer(OverviewConsumer):
    def authorise(self) -> list[str]:
        session_id = self.scope["url_route"]["kwargs"]["session_id"]
        if not overseen_sessions(self.user()).filter(pk=session_id).exists():
            raise AccessDenied
        return [events.session_group(session_id)]

    session_changed = OverviewConsumer.dashboard_changed

    async def message_refused(self, event: Frame) -> None:
        """It is for the session's owner."""

    message_delayed = message_refused
