"""Most tests follow the paper's method, so their fixtures make General the default."""

from sessions_app.models import Connection, Policy


def make_default(name):
    """Adds no version and no audit row, which tests count."""
    Policy.objects.update(is_default=False)
    assert Policy.objects.filter(name=name).update(is_default=True) == 1


def edit_policy(policy, **rules):
    """In place, so it adds no version either."""
    policy.versions.filter(pk=policy.current.pk).update(rules=policy.current.rules | rules)


def copy_on_anthropic(name, copy_name, base_url):
    connection = Connection(name=copy_name, kind="anthropic", model="recorder", base_url=base_url)
    connection.api_key = "test"
    connection.save()
    version = Policy.objects.get(name=name).current
    version.pk, version.policy = None, Policy.objects.create(name=copy_name, provider=connection)
    version.save()
