from django.contrib.auth.hashers import PBKDF2PasswordHasher, check_password, make_password

from camp_site.settings import PASSWORD_HASHERS


def test_passwords_are_hashed_with_argon2id_and_a_pbkdf2_hash_is_upgraded(settings):
    settings.PASSWORD_HASHERS = PASSWORD_HASHERS
    assert make_password("kettle").startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    upgraded = []
    assert check_password("kettle", PBKDF2PasswordHasher().encode("kettle", "salt", 10), upgraded.append)
    assert upgraded == ["kettle"]
