"""What a bot is (manifest, snapshot, build) and how one runs (sandbox, process, socket, clock)."""
