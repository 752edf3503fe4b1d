import sqlite3
from wsgiref.simple_server import make_server

GREETING = "Hello"


def application(environ, start_response):
    (count,) = sqlite3.connect("data/notes.db").execute("select count(*) from notes").fetchone()
    start_response("200 OK", [("Content-Type", "text/plain")])
    return [f"{GREETING}, {count} notes\n".encode()]


make_server("127.0.0.1", 8000, application).serve_forever()
