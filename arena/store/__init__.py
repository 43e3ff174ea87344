"""The league's SQLite database and its migrations. All SQL lives here."""
