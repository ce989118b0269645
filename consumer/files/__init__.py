"""Documents on disk, for the commands: finding them, reading them on all cores, and writing results safely."""
