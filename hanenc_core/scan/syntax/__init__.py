"""Which characters of a document are its text, how they are spelt, and what it declares."""
