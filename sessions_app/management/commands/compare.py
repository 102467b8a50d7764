import os
from typing import Any

from celery import current_app
from django.core.management import CommandError
from tqdm import tqdm

from engine import PRESETS
from engine.evaluation import (
    THRESHOLDS,
    Exposure,
    Scenario,
    Secret,
    load_questions,
    load_scenarios,
    mask_by_stock_rules,
    per_message,
    under_camp,
    weigh,
    weigh_per_message,
)
from sessions_app.core.errors import Refused
from sessions_app.management.balances import HOW_QUESTIONS_COUNT, balance_table, by_named_policy
from sessions_app.management.base import PreparingCommand
from sessions_app.management.tables import as_table
from sessions_app.ops.comparison import play
from sessions_app.policies.selectors import stored_policies

PROVIDER_SETTINGS = ("CAMP_LLM_BASE_URL", "CAMP_LLM_MODEL", "CAMP_LLM_API_KEY")


class Command(PreparingCommand):
    help = "Compare the presets, four thresholds and stock Presidio's rules, on invented conversations."

    def handle(self, *args: Any, **options: Any) -> None:
        self.compare_presets()
        self.say("The paper's experiment, which counts every detail as a value to hide\n\n")
        scenarios = load_scenarios()
        for scenario in scenarios:
            rows = [_row("Presidio rules", per_message(scenario, mask_by_stock_rules))]
            rows += [_row(f"CAMP at {threshold}", under_camp(scenario, threshold)) for threshold in THRESHOLDS]
            self.say(f"{scenario.name.title()}: {len(scenario.messages)} turns, {len(scenario.secrets)} real values")
            self.say(as_table([("", "Trigger turn", "Exposed in the last request", "Exposed in any"), *rows]) + "\n\n")
        if any(map(os.environ.get, PROVIDER_SETTINGS)) or any(policy.provider for policy in stored_policies()):
            self.ask_provider(scenarios)
        else:
            self.say("With a provider set, this also counts the stand-ins left unrestored in its replies.")

    def compare_presets(self) -> None:
        questions = load_questions()
        self.say(f"{len(questions)} model-written desk questions, each under its trade's preset")
        self.say(balance_table(by_named_policy(questions, PRESETS.__getitem__)) + "\n\n")
        balances = {name: weigh(questions, rules) for name, rules in PRESETS.items()}
        balances["Presidio rules"] = weigh_per_message(questions, mask_by_stock_rules)
        self.say(f"All of them under each preset\n{balance_table(balances)}\n\n{HOW_QUESTIONS_COUNT}\n\n")

    def ask_provider(self, scenarios: list[Scenario]) -> None:
        self.prepare_database()
        # This process answers its own turns, so the tasks that they queue must reach no worker.
        current_app.conf.update(broker_write_url="memory://localhost/")
        is_set = any(map(os.environ.get, PROVIDER_SETTINGS))
        policy = min((each for each in stored_policies() if is_set or each.provider), key=lambda each: each.threshold)
        try:
            rows = [(each.name.title(), *play(each, policy)) for each in tqdm(scenarios, disable=None, leave=False)]
        except Refused as refusal:
            raise CommandError(f"The provider gave no reply. {refusal}") from None
        self.say(f"Replies under the {policy} policy")
        self.say(as_table([("", "Values restored", "Stand-ins left unrestored"), *rows]))


def _row(method: str, exposure: Exposure) -> tuple[object, ...]:
    return method, exposure.trigger_turn or "-", _count(exposure.in_last_request), _list(exposure.in_any_request)


def _count(secrets: list[Secret]) -> str:
    types = len({secret.type for secret in secrets})
    return f"{len(secrets)} ({types} type{'s' * (types > 1)})" if secrets else "0"


def _list(secrets: list[Secret]) -> str:
    return f"{_count(secrets)}: {'; '.join(secret.value for secret in secrets)}" if secrets else "0"
