"""The prompts that an installation begins with. From then on they are the admins' to edit or delete."""

from sessions_app.models import SavedPrompt, Wording

# Her PIN is there to be blocked in the chat, so saving a prompt leaves these two sentences as they are.
INVENTED_CUSTOMER = (
    "My customer Laura Fenwick lives in Portland, Oregon, and her e-mail is laura.fenwick@example.com. "
    "Her card PIN is 6038."
)
STARTERS = (
    Wording("Draft a reply", "Paste what the customer wrote", "Draft a friendly, concise reply to this customer:"),
    Wording(
        "Summarise a case",
        "Turn a long thread into a handover",
        "Summarise this case for a colleague, with the next steps:",
    ),
    Wording(
        "See protection at work",
        "Try it on an invented customer",
        f"{INVENTED_CUSTOMER} Write her a short apology for a late delivery.",
    ),
)


def add_starters() -> None:
    for wording in STARTERS:
        prompt = SavedPrompt()
        prompt.write(wording)
        prompt.save()
