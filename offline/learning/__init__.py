"""The paper's method: multi-task regression, the network's structure and its parameters."""
