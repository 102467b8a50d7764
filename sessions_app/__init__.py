"""The web application: chat sessions, their record, and the people who use them."""
