"""Results for people: tables in every format, and the HTML report."""
