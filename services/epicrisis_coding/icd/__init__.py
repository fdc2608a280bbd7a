"""ICD-10-CM: its tabular list, its terms, and the rules by which its codes are assigned."""
