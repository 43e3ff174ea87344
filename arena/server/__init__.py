"""What `arena serve` does that is not HTTP: its processes, its uploads and what it may show."""
