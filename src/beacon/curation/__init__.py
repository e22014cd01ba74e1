"""From files to a labelled, split corpus of statements."""
