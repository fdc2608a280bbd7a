"""Clinical coding: ICD-10-CM, tumour morphology, and the code sets that sites train."""
