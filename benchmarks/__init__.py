"""Speed as ratios measured side by side, and the figures of the model card."""
