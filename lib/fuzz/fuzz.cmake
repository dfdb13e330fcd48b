# Builds lib/fuzz/*_fuzz.c and cli/fuzz/*_fuzz.c.
