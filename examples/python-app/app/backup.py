import sqlite3

sqlite3.connect("data/notes.db").backup(sqlite3.connect("data/backup.db"))
