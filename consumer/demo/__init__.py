"""`hanenc demo`: the real service, on a broker inside the process."""
