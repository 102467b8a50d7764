from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from engine import SHIPPED_POLICIES, Policy, parse_policy
from engine.evaluation import Accuracy, measure, read_conversations
from sessions_app.management.tables import as_table
from sessions_app.policies.selectors import stored_policies


class Command(BaseCommand):
    help = "Score a policy on labelled conversations. Nothing is stored or sent."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="JSON Lines, one conversation a line")
        parser.add_argument("--policy", default="", help="a policy's name or exported file (default: the default one)")
        parser.add_argument("--show", type=int, default=0, metavar="N", help="print the first N mistakes")

    def handle(self, *args: Any, file: Path, policy: str, show: int, **options: Any) -> None:
        try:
            conversations = read_conversations(file)
            name, rules = _find_policy(policy)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except ValueError as error:
            raise CommandError(str(error)) from None
        result = measure(rules, tqdm(conversations, unit="conversation", disable=None, leave=False))
        self.stdout.write(f"{name} policy, threshold {rules.threshold}, on {len(conversations):,} conversations\n\n")
        self.stdout.write("\n".join([*_report(result), *result.mistakes[: max(show, 0)]]))


def _find_policy(asked: str) -> tuple[str, Policy]:
    known = {policy.name: policy.rules for policy in stored_policies()} or SHIPPED_POLICIES
    for name, rules in known.items():
        if asked.casefold() in ("", name.casefold()):
            return name, rules
    if not Path(asked).is_file():
        raise ValueError(f"{asked} is neither a file nor one of the policies: {', '.join(known)}.")
    return parse_policy(Path(asked).read_bytes())


def _report(result: Accuracy) -> list[str]:
    counts = [
        (kind, total, result.hidden[kind], result.sent_early[kind]) for kind, total in result.labelled.most_common()
    ]
    counts.append(("All", result.labelled.total(), result.hidden.total(), result.sent_early.total()))
    rows = [(kind, total, _share(hidden, total), _share(early, total)) for kind, total, hidden, early in counts]
    return [
        as_table([("Type", "Labelled", "Hidden once triggered", "Detected, but sent before the trigger"), *rows]),
        f"\nOther words masked: {_share(result.other_words_masked, result.other_words, 2)}",
        f"Messages with another word masked: {_share(result.messages_overmasked, result.messages)}",
        f"CPU time a message: {1000 * result.seconds / result.messages:.1f} ms",
    ]


def _share(part: int, whole: int, decimals: int = 1) -> str:
    return f"{part / whole:.{decimals}%}" if whole else "-"
