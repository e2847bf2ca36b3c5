"""From a genome to loci: chunks, the cheap filter, overlap resolution and checkpoints."""
