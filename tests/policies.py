"""Most tests follow the paper's method, so their fixtures make General the default."""

from sessions_app.models import Policy


def make_default(name):
    """Adds no version and no audit row, which tests count."""
    Policy.objects.update(is_default=False)
    assert Policy.objects.filter(name=name).update(is_default=True) == 1
