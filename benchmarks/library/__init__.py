"""Times the library beside its peers, through each interface, and on awkward input."""
