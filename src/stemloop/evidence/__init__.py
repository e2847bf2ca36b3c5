"""Evidence beyond the score: structural criteria, known miRNAs and small-RNA reads."""
