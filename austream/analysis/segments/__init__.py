"""A video's first pass, in segments that any core or machine can take."""
