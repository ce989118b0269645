"""Learns the model: `python -m hanenc_core.builder` rebuilds the stock one, and `adapt` fits one to your text."""
