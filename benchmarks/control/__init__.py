"""The positive and negative controls of the decision measure."""
