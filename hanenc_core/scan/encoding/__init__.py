"""Decides the encoding, early for a document, and again for each doubtful passage."""
