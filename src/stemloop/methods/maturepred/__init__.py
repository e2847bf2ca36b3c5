"""MaturePred (Xuan et al. 2011, PLoS ONE 6:e27422): locates the mature miRNA in a precursor."""
