"""Files to a Story: paragraphs, parts, speakers, language."""
