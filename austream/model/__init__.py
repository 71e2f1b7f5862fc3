"""From a feature vector to action units."""
