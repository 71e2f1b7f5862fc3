"""A person's face at rest, against which their movements are measured."""
