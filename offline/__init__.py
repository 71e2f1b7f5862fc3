"""Training and evaluation. Features come from the runtime's own code."""
