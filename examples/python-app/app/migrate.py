"""Runs for each release, and on the old one again after an undo. So it must be safe to repeat."""

import sqlite3

sqlite3.connect("data/notes.db").execute("create table if not exists notes (text)")
