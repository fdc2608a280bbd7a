"""Reading a clinical note: its words, its abbreviations, and what it asserts of each mention."""
