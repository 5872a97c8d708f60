"""Finding the story in a document: its headings, its speakers, and what is no part of it.

Text is cut only on firm evidence: markup, a known label or marker, or a list whose entries come again as
headings. Where nothing marks the end of a preface, only its first paragraph goes. A blurb that reads like
narration is left to the world model, in `worlds.build.ends`.
"""
