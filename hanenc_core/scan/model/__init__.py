"""The tables of a loaded model, and what a text costs by them."""
