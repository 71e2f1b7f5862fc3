"""A live session: the keys, the recording, and what the terminal shows."""
