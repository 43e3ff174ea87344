"""The site of `arena serve`. A request only reads the league, or puts an upload in the queue."""
