from playwright.sync_api import expect

from tests.browser.chat_page import Wire
from tests.browser.test_accessibility import serious_faults

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_files_are_attached_by_button_or_drop_and_screened_with_their_names(chat, provider):
    page = chat.page
    with page.expect_file_chooser() as chooser:
        chat.button("Attach a file").click()
    rows = "name;ssn;town\r\nMichael Torres;512347891;Austin\r\n".encode("utf-16")
    chooser.value.set_files({"name": "Michael_Torres.csv", "mimeType": "text/csv", "buffer": rows})
    page.evaluate(DROP, ["film.mov", "not text"])
    expect(chat.problem).to_contain_text("film.mov")
    page.evaluate(DROP, ["note.txt", "The kettle leaks."])
    expect(page.locator("#files li", has_text="characters")).to_have_count(2)
    assert serious_faults(page) == []
    assert provider.requests == []

    turn = chat.ask("Sum these up.")

    expect(turn.locator("mark[data-type=US_SSN]")).to_have_text("[BLOCKED]")
    expect(page.locator("#files li")).to_have_count(0)
    sent = str(provider.requests)
    assert [part for part in ("kettle", "Torres", "512347891", "Austin") if part in sent] == ["kettle"]


def test_each_refused_file_is_named_and_the_box_stays_in_view(chat):
    names = ["blank.txt", "broken.pdf", *(f"film{number}.mov" for number in range(40))]
    files = [{"name": name, "mimeType": "text/plain", "buffer": b" "} for name in names]
    chat.page.locator("input[type=file]").set_input_files(files)

    expect(chat.problem).to_contain_text("blank.txt: This file is empty")
    expect(chat.problem).to_contain_text("broken.pdf: This file is damaged")
    expect(chat.box).to_be_in_viewport(ratio=1)


def test_a_long_file_says_that_it_takes_time_and_is_not_sent_again_meanwhile(chat):
    # A clock that ran on would add the time that the test takes, and the page would give up on its socket.
    chat.page.clock.install(time=0)
    chat.page.clock.pause_at(3600)
    wire = Wire(chat.page)
    chat.ask("first")
    chat.page.evaluate(DROP, ["long.log", "late " * 5000])
    expect(chat.page.locator("#files li")).to_contain_text("characters")
    other = chat.second_tab()
    expect(other.turns).to_have_count(1)
    wire.loses_incoming = True
    chat.send("second")
    expect(chat.pending).to_contain_text("Checking 25,006 characters")

    chat.page.clock.run_for(10_100)

    expect(other.turns).to_have_count(2)
    assert [frame.get("text") for frame in wire.sent].count("second") == 1
