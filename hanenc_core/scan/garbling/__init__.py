"""Finds, names and undoes the damage in a decoded passage."""
