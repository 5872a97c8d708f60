"""What did the persona change, and what would the model have done anyway?"""
