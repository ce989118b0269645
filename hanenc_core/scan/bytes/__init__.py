"""From bytes to characters, in any encoding."""
