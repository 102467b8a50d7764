from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from sessions_app import approvals, audit
from sessions_app.core import form_notes, reasons
from sessions_app.core.errors import Refused
from sessions_app.management.base import PreparingCommand
from sessions_app.models import ChatSession
from sessions_app.pipeline.identities import Identity
from sessions_app.privacy.erasure import erase_person
from sessions_app.privacy.selectors import Match, articles_holding, find_person, names_in, prompts_holding
from sessions_app.templatetags.camp import in_words


class Command(PreparingCommand):
    help = "Erase the sessions that hold a person's name, e-mail address or phone number."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("value")
        parser.add_argument("--reason", required=True)
        parser.add_argument("--yes", action="store_true", help="erase exact matches unasked; refused for a name")

    def handle(self, *args: Any, value: str, reason: str, yes: bool, **options: Any) -> None:
        try:
            if approvals.is_required(approvals.Kind.ERASURE):
                raise Refused("An erasure needs a second officer’s approval here. Use Find a person on the dashboard.")
            person = Identity.parse(value)
            if yes and not person.is_unique:
                raise Refused("Namesakes exist, so --yes needs an e-mail address or a phone number with its area code.")
            self.prepare_database(with_first_user=False)
            matches = list(find_person(ChatSession.objects.select_related("owner"), value))
            masked = reasons.masked(reason, about=[value, *names_in(match.session for match in matches)])
            audit.record(audit.Action.PERSON_SEARCHED, by=person.kind, sessions=len(matches), reason=masked)
            for article in articles_holding(value):
                self.say(f"Article {article.pk} of team {article.team} holds it. An admin must edit or delete that.")
            for prompt in prompts_holding(value):
                self.say(f"{prompt} ({prompt.audience}) holds it. An erasure takes a full name, address or number out.")
            self.say(f"Sessions found: {len(matches)}. Each is erased whole, and that cannot be undone.")
            if forms := form_notes.waiting_edits().count():
                self.say(f"Unsaved forms that wait for a sign-in: {forms}. An erasure drops them too.")
            chosen = [match for match in matches if self.is_chosen(match, yes)]
            if not yes and not chosen and (matches or not self.ask("Remove it from the policies and prompts?")):
                self.say("Nothing was erased.")
                return
            ticked = {str(match.session.id): match.matching for match in chosen}
            receipt = erase_person(None, [match.session for match in chosen], ticked, value, reason)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        self.say(f"Receipt: row {receipt.number} of the audit trail")
        self.say("\n".join(f"  {name.replace('_', ' ')}: {in_words(fact)}" for name, fact in receipt.details.items()))
        if receipt.details["policies_to_check"]:
            self.say("A policy to check still holds other details of these sessions. Run it again with any of theirs.")
        if "prompts_to_check" in receipt.details:
            self.say("A prompt to check may still hold the person. Its owner can edit it, and an admin can delete it.")
        self.say("Beyond reach: what those providers received, those exports, and earlier backups.")

    def is_chosen(self, match: Match, yes: bool) -> bool:
        session = match.session
        hold = ", on legal hold and kept" if session.on_hold else ""
        gateway = " through the gateway" * (session.way_in == ChatSession.WayIn.GATEWAY)
        facts = f"{session.owner}{gateway}, {session.turn_count} turns, {session.updated_at:%Y-%m-%d}{hold}"
        partial = ", only a partial match" + " and kept: run without --yes to be asked" * yes
        self.say(f"  {session.id}: {facts}{'' if match.exact else partial}")
        return bool(match.exact) if yes else not session.on_hold and self.ask("  Erase it?")

    def ask(self, question: str) -> bool:
        try:
            return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:
            raise Refused("Nobody answered, so nothing was erased.") from None
