from django.contrib.auth.hashers import Argon2PasswordHasher


class Argon2Hasher(Argon2PasswordHasher):
    """Argon2id with 19 MiB and two passes. Django's 100 MiB for each sign-in would not fit a shift's start."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
