"""Rendered faces whose action units are known exactly."""
