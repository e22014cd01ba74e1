"""The stages. Each has its nodes, which do no input or output, and their wiring."""
