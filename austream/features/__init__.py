"""From a face to a vector: alignment, geometry and Gabor responses."""
