"""The documented import path of the splitter."""
