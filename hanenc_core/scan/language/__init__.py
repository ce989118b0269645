"""Tells the language of the visible text."""
