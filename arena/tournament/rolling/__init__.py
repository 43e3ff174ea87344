"""The rolling tournament: its field follows the league, and it need never end."""
