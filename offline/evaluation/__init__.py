"""The paper's experiments, and scores of finished models and other tools."""
