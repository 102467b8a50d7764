"""The full-text index of passages, which Django's models cannot describe for both databases.

SQLite drops a table's triggers when a migration rebuilds it. A migration that alters Passage
must therefore run `drop` before and `create` after.
"""

from typing import Any

CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE passage_search USING fts5(
            title, text, content='sessions_app_passage', content_rowid='id', tokenize='porter unicode61')""",
        """CREATE TRIGGER passage_added AFTER INSERT ON sessions_app_passage BEGIN
            INSERT INTO passage_search(rowid, title, text) VALUES (new.id, new.title, new.text);
        END""",
        """CREATE TRIGGER passage_removed AFTER DELETE ON sessions_app_passage BEGIN
            INSERT INTO passage_search(passage_search, rowid, title, text)
                VALUES ('delete', old.id, old.title, old.text);
        END""",
        """CREATE TRIGGER passage_changed AFTER UPDATE ON sessions_app_passage BEGIN
            INSERT INTO passage_search(passage_search, rowid, title, text)
                VALUES ('delete', old.id, old.title, old.text);
            INSERT INTO passage_search(rowid, title, text) VALUES (new.id, new.title, new.text);
        END""",
        "INSERT INTO passage_search(passage_search) VALUES ('rebuild')",
    ],
    "postgresql": [
        # Punctuation separates words, as it does on SQLite. Otherwise "refund/return" would be read as a path.
        """ALTER TABLE sessions_app_passage ADD COLUMN words tsvector GENERATED ALWAYS AS (
            setweight(to_tsvector('english', regexp_replace(title, '[[:punct:]]', ' ', 'g')), 'C')
            || to_tsvector('english', regexp_replace(text, '[[:punct:]]', ' ', 'g'))) STORED""",
        "CREATE INDEX passage_search ON sessions_app_passage USING gin (words)",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER passage_{event}" for event in ("added", "removed", "changed")),
        "DROP TABLE passage_search",
    ],
    "postgresql": ["ALTER TABLE sessions_app_passage DROP COLUMN words"],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


def forget_deleted(connection: Any) -> None:
    """FTS5 keeps a deleted row's words in the file until its index is merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO passage_search(passage_search) VALUES ('optimize')")
