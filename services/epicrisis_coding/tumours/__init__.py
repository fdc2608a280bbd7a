"""ICD-O-3: the morphology of tumours, in Spanish reports."""
