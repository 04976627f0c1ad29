"""MaxMatch (M²), the metric of CoNLL-2014, after Dahlmeier and Ng (NAACL 2012)."""
