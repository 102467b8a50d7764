import subprocess
import sys
from dataclasses import replace

import pytest

from engine import (
    PRESETS,
    CallStopped,
    CAMPMasker,
    CAMPSession,
    Policy,
    dump_policy,
    language_names,
    parse_policy,
    unread_languages,
)
from engine.detection.language import language_of

POLISH = "Dzień dobry, nie mogę się zalogować na swoje konto."
ENGLISH = "The customer wrote to us twice last week about a late parcel. Please draft a short reply. "
REFUSING = replace(PRESETS["Support"], refuse_unread_languages=True)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("pl", POLISH),
        ("pl", "nie moge sie zalogowac na konto"),
        ("pl", "NIE MOGĘ SIĘ ZALOGOWAĆ NA SWOJE KONTO"),
        ("tr", "Şifremi unuttum, bana yardım eder misiniz?"),
        ("sv", "Hej, jag har inte fått mitt paket."),
        ("ro", "Nu am primit coletul și vreau banii înapoi."),
        ("ca", "Bon dia, no he rebut el paquet i voldria que em tornessin els diners aquesta setmana."),
        ("sw", "Habari, nimesahau nenosiri langu na siwezi kuingia kwenye akaunti yangu."),
        ("ru", "Здравствуйте, я забыл пароль от своего кабинета."),
        ("ar", "مرحبا، لم يصلني الطلب حتى الآن وأريد استرداد المبلغ"),
        ("hi", "मेरा ऑर्डर अभी तक नहीं आया है"),
        ("zh", "我的密码是abc123，请帮我查一下订单。"),
        ("ja", "パスワードを忘れてしまいました。"),
        ("th", "ฉันลืมรหัสผ่านและเข้าสู่ระบบไม่ได้"),
        ("ko", "비밀번호를 잊어버려서 로그인을 할 수 없습니다"),
    ],
)
def test_another_language_is_named_alone_and_inside_english(code, text):
    assert unread_languages(text) == (code,)
    assert unread_languages(f'{ENGLISH * 40}She wrote "{text}" and hung up. {ENGLISH * 40}') == (code,)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok thx",
        "\ud800 👍👍👍 ¯\\_(ツ)_/¯",
        "kd ruft zum 3. mal an, router blinkt rot, rr erbeten",
        "o mote de os protestos variou entre",
        "klant wil retour, doos kapot, graag terugbellen",
        "Paciente con disnea, ortopnea, hepatoesplenomegalia y adenopatías laterocervicales.",
        "takes metformin, lisinopril, atorvastatin, levothyroxine, omeprazole, amlodipine, sertraline",
        "Jan Kowalski, Ayşe Yılmaz, Nguyễn Văn Minh, Oluwaseun Adeyemi, Mikko Hämäläinen",
        "jan kowalski\npiotr nowak\nagnieszka wiśniewska\nkrzysztof wójcik",
        "Please call Иван Петрович Сидоров, 王小明、李娜、欧阳娜娜, محمد علي and 김민수 today.",
        "name,city\nAnna Kowalska,Łódź\nMehmet Öztürk,İzmir",
        "2026-03-01T10:00:00Z ERROR sshd[311]: pam_unix(sshd:auth): auth failure; uid=0 euid=0 tty=ssh",
        "sudo apt install nginx libpq-dev && kubectl get pods -n kube-system | grep -v coredns",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore.",
        "one paneer tikka masala, aloo gobi, dal makhani and garlic naan",
    ],
)
def test_no_false_alarm(text):
    assert unread_languages(text) == ()


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("de", ["Ich heiße John Smith."]),
        ("fr", ["Je m'appelle Anne Roux."]),
        ("es", ["Me llamo Ana y vivo aquí."]),
        ("it", ["Mi chiamo Luca e ho un problema."]),
        ("nl", ["Mijn naam is Daan Visser."]),
        ("pt", ["O meu nome é Rui Sá."]),
        ("en", ["Hans Müller called.", "Das ist nicht gut."]),
        ("en", ["José de la Cruz"]),
        ("de", ["Anna Weber", "Wie heißt die Kundin?"]),
    ],
)
def test_the_language_is_that_of_the_first_text_that_shows_one(code, texts):
    assert language_of(texts) == code


def test_two_languages_are_both_named():
    assert unread_languages(f"{POLISH}\nHej, jag har inte fått mitt paket.") == ("pl", "sv")


def test_languages_are_named_in_words():
    assert language_names(["pl", "tr", "und", "pl"]) == "Polish, Turkish and an unknown language"


def test_plain_text_does_not_load_the_classifier():
    program = f"import sys, engine; engine.unread_languages({ENGLISH!r}); sys.exit('py3langid' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_result_says_so_and_the_message_goes_on():
    assert CAMPMasker().process_turn(POLISH, 0).unread_languages == ("pl",)
    assert CAMPSession.wrap(lambda text: "sent").chat(POLISH) == "sent"


@pytest.mark.parametrize("redact_blocked", [False, True])
def test_a_refusing_session_makes_no_call_and_keeps_no_history(redact_blocked):
    calls = []
    session = CAMPSession.wrap_messages(
        lambda messages: calls.append(messages) or "ok", policy=REFUSING, redact_blocked=redact_blocked
    )
    assert "does not read Polish" in session.chat(POLISH)
    session.chat("Hello")
    assert calls == [[{"role": "user", "content": "Hello"}]]


def test_a_refused_language_does_not_leave_as_a_frameworks_history():
    history = [("user", POLISH), ("assistant", "Not sent."), ("user", "Hello")]
    with pytest.raises(CallStopped, match="Polish"):
        CAMPMasker(policy=REFUSING).mask_messages({"role": role, "content": text} for role, text in history)


def test_the_setting_is_checked_and_travels_in_a_file():
    assert parse_policy(dump_policy("Desk", REFUSING))[1] == REFUSING
    with pytest.raises(ValueError, match="refuse_unread_languages must be true or false"):
        Policy(refuse_unread_languages="yes")
