"""The commands that train and evaluate. The command line loads them by name."""
