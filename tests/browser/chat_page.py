"""The chat page as a person uses it."""

import json
from urllib.parse import quote

from playwright.sync_api import expect

WORKED_EXAMPLE = [
    "Hi, I need help with my bank account.",
    "My name is Michael Torres.",
    "I bank with Chase, account ending in 4872.",
    "I live in Austin, Texas.",
    "My SSN is 512-34-7891.",
]
SEND_FIRST_MESSAGE = """([session, text]) => new Promise((resolve) => {
  const socket = new WebSocket(`ws://${location.host}/ws/chat/${session}/`);
  socket.onopen = () => socket.send(JSON.stringify({ type: "send", id: crypto.randomUUID(), text }));
  socket.onmessage = ({ data }) => JSON.parse(data).turns?.[0]?.status === "done" && socket.close();
  socket.onclose = () => resolve();
  setTimeout(resolve, 20_000);
})"""


class ChatPage:
    def __init__(self, page):
        self.page = page
        self.box = page.get_by_label("Message")
        self.turns = page.locator("#turns .turn")
        self.pending = page.locator(".turn.pending")
        self.reply = self.turns.last.locator(".reply")
        self.problem = page.locator("#problem")
        self.sessions = page.locator(".session")
        self.open_session = page.locator(".session:has([aria-current])")
        self.dialog = page.get_by_role("dialog")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def sign_in(self, username, password, to=""):
        """`to` spares the first page, which for an officer or an admin is the dashboard, with its costly charts."""
        self.page.goto("/login/" + (to and f"?next={quote(to)}"))
        self.page.get_by_label("Username").fill(username)
        self.page.get_by_label("Password").fill(password)
        self.button("Sign in").click()
        self.page.wait_for_load_state()

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def ask(self, text, status="done"):
        """Send a message, wait until its turn has that status, and return the turn."""
        turn = self.turns.nth(self.turns.count())
        self.send(text)
        expect(turn).to_have_attribute("data-status", status)
        return turn

    def expect_status(self, status):
        expect(self.turns.last).to_have_attribute("data-status", status)

    def transcript(self):
        return self.turns.all_inner_texts()

    def second_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return ChatPage(page)

    def post(self, path, **fields):
        token = self.page.locator("[name=csrfmiddlewaretoken]").input_value()
        response = self.page.request.post(path, form=fields, headers={"X-CSRFToken": token}, max_redirects=0)
        assert response.status < 400
        return response

    def add_sessions(self, titles):
        """Start a session under each title, which is its first message, and show them in the sidebar."""
        for title in titles:
            session = self.post("/chat/new/").json()
            self.page.evaluate(SEND_FIRST_MESSAGE, [session["id"], title])
        self.page.reload()


class Wire:
    """Stands between a page and the real socket, to lose what a bad network would."""

    def __init__(self, page):
        self.sent = []
        self.is_down = False
        self.loses_incoming = False
        # Laid over each frame that the page sends.
        self.changes = {}
        page.route_web_socket("**/ws/chat/**", self._join)
        page.reload()

    def cut(self):
        self.is_down = True
        self._near.close()
        self._far.close()

    def mend(self):
        self.is_down = self.loses_incoming = False

    def deliver(self, **frame):
        self._near.send(json.dumps(frame))

    def _join(self, near):
        if self.is_down:
            near.close()
            return
        far = near.connect_to_server()
        self._near, self._far = near, far

        def forward(frame):
            self.sent.append(json.loads(frame))
            far.send(json.dumps(self.sent[-1] | self.changes))

        near.on_message(forward)
        far.on_message(lambda frame: self.loses_incoming or near.send(frame))


def said(request, *roles):
    """The texts of one recorded request, in those roles."""
    return [message["content"] for message in request["messages"] if message["role"] in roles]
